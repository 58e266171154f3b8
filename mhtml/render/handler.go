package render

import (
	"bytes"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/body"
	"github.com/relink/relink/mhtml/internal/mediatype"
)

const (
	// The page keeps its origin so that requests for its parts carry the user's cookies. It can run no script.
	pageSandbox = "; sandbox allow-same-origin allow-popups allow-popups-to-escape-sandbox allow-downloads"
	partPolicy  = "default-src 'none'; sandbox"
)

// PartPath returns where a [Handler] serves a part, relative to the page.
func PartPath(p *mhtml.Part) string { return "parts/" + p.Section() }

// Handler serves a message's page at "/" and its parts at [PartPath]. Mount it
// with http.StripPrefix under a path that ends in a slash. It checks no
// permissions. Only raster images, fonts, sound and video are served inline:
// anything else, SVG and HTML included, is a download.
//
// Unless opts sets PartURL, the page refers to the handler's own parts.
func Handler(m *mhtml.Message, opts *Options) http.Handler {
	var options Options
	if opts != nil {
		options = *opts
	}
	if options.PartURL == nil {
		options.PartURL = PartPath
	}
	page := sync.OnceValues(func() (*Page, error) { return HTML(m, &options) })
	parts := sync.OnceValue(func() map[string]*mhtml.Part {
		byPath := map[string]*mhtml.Part{}
		for _, p := range slices.Backward(m.Parts()) {
			if p.IsLeaf() || p.IsMessage() {
				byPath[PartPath(p)] = p
			}
		}
		return byPath
	})
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		h := w.Header()
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "private, no-cache")
		switch path := strings.TrimPrefix(request.URL.Path, "/"); {
		case request.Method != http.MethodGet && request.Method != http.MethodHead:
			h.Set("Allow", "GET, HEAD")
			http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		case path == "":
			rendered, err := page()
			servePage(w, rendered, err)
		case parts()[path] != nil:
			servePart(w, request, parts()[path])
		default:
			http.NotFound(w, request)
		}
	})
}

func servePage(w http.ResponseWriter, page *Page, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", page.Policy+pageSandbox)
	_, _ = page.WriteTo(w) // The client has gone.
}

func servePart(w http.ResponseWriter, request *http.Request, p *mhtml.Part) {
	mediaType, disposition := mediatype.Clean(p.DetectType()), "attachment"
	switch {
	case mediatype.IsMedia(mediaType):
		disposition = "inline"
	case mediaType != "image/svg+xml": // An <img> needs that type. No other may pass for a script or a sheet of the application's.
		mediaType = "application/octet-stream"
	}
	h := w.Header()
	h.Set("Content-Type", mediaType)
	h.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": body.Filename(p)}))
	h.Set("Content-Security-Policy", partPolicy)
	http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(p.Body()))
}
