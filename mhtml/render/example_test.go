package render_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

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
