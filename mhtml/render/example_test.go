package render_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/render"
)

func loadMessage(id string) (*mhtml.Message, error) {
	root, err := os.OpenRoot("../../testdata")
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // It is only read.
	data, err := root.ReadFile(id + ".eml")
	if err != nil {
		return nil, err
	}
	return mhtml.Parse(data, nil)
}

func ExampleHTML() {
	msg, err := loadMessage("message")
	if err != nil {
		log.Fatal(err)
	}
	page, err := render.HTML(msg, nil) // page.Bytes() is the document.
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.Attachments[0].Filename)
	fmt.Printf("%+v\n", page.Blocked)
	// Output:
	// rainfall.csv
	// [{URL:https://cdn.example.org/river.jpg Tracker:false} {URL:https://t.example.org/open.gif Tracker:true}]
}

// A minimal webmail: the application shows /mail/ID/ in a frame.
func ExampleHandler() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /mail/{id}/", func(w http.ResponseWriter, r *http.Request) {
		msg, err := loadMessage(r.PathValue("id")) // Check here that the user may read it.
		if err != nil {
			http.NotFound(w, r)
			return
		}
		opts := &render.Options{Links: mhtml.Unwrap}
		if r.URL.Query().Has("images") {
			opts.Remote = render.AllowRemote
		}
		http.StripPrefix("/mail/"+r.PathValue("id"), render.Handler(msg, opts)).ServeHTTP(w, r)
	})

	for _, path := range []string{"/mail/message/", "/mail/message/parts/1.2"} {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil)) //nolint:noctx // It never blocks.
		fmt.Println(response.Code, response.Header().Get("Content-Type"))
	}
	// Output:
	// 200 text/html; charset=utf-8
	// 200 image/png
}

// A fragment can stand in the application's own page, beside others.
func ExampleHTML_fragment() {
	msg, err := mhtml.Parse([]byte("Content-Type: text/html\n\n<style>p{color:teal}</style><p id=top>Hello"), nil)
	if err != nil {
		log.Fatal(err)
	}
	page, err := render.HTML(msg, &render.Options{Fragment: true, Scope: "mail", FoldQuotes: true})
	if err != nil {
		log.Fatal(err)
	}
	// page.Bytes() is the whole fragment. These are its two pieces.
	fmt.Println(strings.Contains(page.Styles.String(), ".mail-b1 p{color:teal;}"))
	fmt.Println(strings.Contains(page.Body.String(), `<p id="mail-b1-top">Hello`))
	// Output:
	// true
	// true
}

// Pictures go through a proxy, and nothing else is loaded.
func ExampleOptions_remoteByKind() {
	msg, err := loadMessage("message")
	if err != nil {
		log.Fatal(err)
	}
	page, err := render.HTML(msg, &render.Options{RemoteByKind: func(address string, kind render.Kind) (string, bool) {
		return "/proxy?u=" + url.QueryEscape(address), kind == render.Image
	}})
	if err != nil {
		log.Fatal(err)
	}
	for _, picture := range page.Unshown {
		fmt.Printf("%q: %s\n", picture.Alt, picture.Reason.Explain())
	}
	// Output:
	// "Map of the stations": The message does not include this picture.
	// "": This is a tracking pixel, and was not loaded.
}

// The application lists the attachments and serves the body from one rendering.
func ExamplePage_Handler() {
	msg, err := loadMessage("message")
	if err != nil {
		log.Fatal(err)
	}
	page, err := render.HTML(msg, &render.Options{PartURL: render.PartPath})
	if err != nil {
		log.Fatal(err)
	}
	path := "/" + render.PartPath(page.Attachments[0].Part)
	response := httptest.NewRecorder()
	page.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil)) //nolint:noctx // It never blocks.
	fmt.Println(path, response.Header().Get("Content-Disposition"))
	// Output: /parts/2 attachment; filename=rainfall.csv
}
