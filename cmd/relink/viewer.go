package main

import (
	_ "embed"
	"fmt"
	"html/template"
	"net/http"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/render"
)

//go:embed viewer.html
var viewerTemplate string

const (
	viewerPolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	maxLinkRows  = 2000
)

// viewerData fills viewer.html.
type viewerData struct {
	Subject     string
	Headers     [][2]string
	Attachments []attachmentRecord
	Defects     []defectRecord
	Links       []*mhtml.Link // dangling ones first
	LinkCount   int
	Dangling    int
	Remote      int
	Trackers    int
	Loaded      bool
}

// newViewer returns the page around a message. The message is under body/, and with remote content under remote/.
func newViewer(msg *mhtml.Message, links mhtml.Policy) (http.Handler, error) {
	data, err := newViewerData(msg, links)
	if err != nil {
		return nil, err
	}
	page, err := template.New("").Funcs(template.FuncMap{"plural": plural, "cell": cell, "size": readableSize}).Parse(viewerTemplate)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/body/", http.StripPrefix("/body", render.Handler(msg, &render.Options{Links: links})))
	mux.Handle("/remote/", http.StripPrefix("/remote", render.Handler(msg, &render.Options{Links: links, Remote: render.AllowRemote})))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, request *http.Request) {
		h := w.Header()
		h.Set("Content-Type", "text/html; charset=utf-8")
		h.Set("Content-Security-Policy", viewerPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		current := *data
		current.Loaded = request.URL.Query().Get("remote") == "allow"
		_ = page.Execute(w, &current) // The client has gone.
	})
	return mux, nil
}

func newViewerData(msg *mhtml.Message, policy mhtml.Policy) (*viewerData, error) {
	page, err := render.HTML(msg, &render.Options{Links: policy, PartURL: render.PartPath})
	if err != nil {
		return nil, err
	}
	links, err := msg.Links()
	data := &viewerData{
		Subject: msg.Top().Header("Subject"), Attachments: attachmentRecords(page), Defects: defectRecords(msg), LinkCount: len(links),
	}
	for _, name := range mainHeaders {
		if value := msg.Top().Header(name); value != "" && name != "Subject" && name != "Message-ID" {
			data.Headers = append(data.Headers, [2]string{name, value})
		}
	}
	for _, b := range page.Blocked {
		if b.Tracker {
			data.Trackers++
		} else {
			data.Remote++
		}
	}
	var sound []*mhtml.Link
	for _, l := range links {
		if l.Dangling() {
			data.Links = append(data.Links, l)
		} else {
			sound = append(sound, l)
		}
	}
	data.Dangling = len(data.Links)
	data.Links = append(data.Links, sound...)[:min(len(links), maxLinkRows)]
	return data, err
}

func readableSize(size int) string {
	switch {
	case size < 1000:
		return plural(size, "byte")
	case size < 1e6:
		return fmt.Sprintf("%.0f kB", float64(size)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(size)/1e6)
}
