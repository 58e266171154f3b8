// Webmail is a small mail reader for the files named on its command line. It shows
// a list with snippets and each thread in one page, and drafts replies that carry the inline images.
//
//	go run ./examples/webmail testdata/message.eml
//
// It checks no permissions, so it listens only on the loopback address.
package main

import (
	"cmp"
	"html/template"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/render"
)

// mail is a message with what the list shows of it.
type mail struct {
	content.Header
	Number  string
	Snippet string
	message *mhtml.Message
}

// Thread names the message that began the conversation.
func (m *mail) Thread() string {
	switch {
	case len(m.References) > 0:
		return m.References[0]
	case len(m.InReplyTo) > 0:
		return m.InReplyTo[0]
	}
	return cmp.Or(m.MessageID, m.Number)
}

// Page renders the message for a page that holds several.
func (m *mail) Page() (*render.Page, error) {
	return render.HTML(m.message, &render.Options{
		Fragment:   true,
		Headers:    true,
		Downloads:  true,
		FoldQuotes: true,
		PartURL:    func(p *mhtml.Part) string { return "/mail/" + m.Number + "/" + render.PartPath(p) },
	})
}

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"fragment": func(page *render.Page) template.HTML {
		return template.HTML(page.Bytes()) //nolint:gosec // A fragment is sanitized.
	},
}).Parse(`
{{define "list"}}<!doctype html><title>Inbox</title><h1>Inbox</h1>
{{range .}}<p><a href="/thread?id={{.Thread}}">{{or .Subject "(no subject)"}}</a> from {{.From}}<br>{{.Snippet}}{{end}}{{end}}

{{define "thread"}}<!doctype html><title>Thread</title>
{{range .}}<article>{{fragment .Page}}<form method="post" action="/reply/{{.Number}}">
<textarea name="text" aria-label="Your reply"></textarea><button>Save a reply</button></form></article>{{end}}{{end}}`))

func load(path string, number int) (*mail, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	message, err := mhtml.Parse(data, nil)
	if err != nil {
		return nil, err
	}
	prose, err := content.Of(message).Prose(nil)
	if err != nil {
		return nil, err
	}
	return &mail{Header: content.HeaderOf(message.Top()), Number: strconv.Itoa(number), Snippet: prose.Snippet(), message: message}, nil
}

func show(w http.ResponseWriter, page string, mails []*mail) {
	if err := pages.ExecuteTemplate(w, page, mails); err != nil {
		log.Print(err)
	}
}

func newServer(paths []string) (http.Handler, error) {
	mux := http.NewServeMux()
	var inbox []*mail
	threads := map[string][]*mail{}
	for i, path := range paths {
		m, err := load(path, i+1)
		if err != nil {
			return nil, err
		}
		inbox = append(inbox, m)
		threads[m.Thread()] = append(threads[m.Thread()], m)
		mux.Handle("GET /mail/"+m.Number+"/", http.StripPrefix("/mail/"+m.Number, render.Handler(m.message, nil)))
		mux.HandleFunc("POST /reply/"+m.Number, m.serveReply)
	}
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { show(w, "list", inbox) })
	mux.HandleFunc("GET /thread", func(w http.ResponseWriter, r *http.Request) { show(w, "thread", threads[r.URL.Query().Get("id")]) })
	return mux, nil
}

func main() {
	handler, err := newServer(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Addr: "127.0.0.1:8025", Handler: handler, ReadHeaderTimeout: time.Minute}
	log.Print("open http://", server.Addr)
	log.Fatal(server.ListenAndServe())
}
