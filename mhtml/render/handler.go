package render

import (
	"errors"
	"mime"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/unpack"
)

const (
	// The page keeps its origin so that requests for its parts carry the user's cookies. It can run no script.
	pageSandbox = "sandbox allow-same-origin allow-popups allow-popups-to-escape-sandbox allow-downloads"
	partPolicy  = "default-src 'none'; sandbox"
	partsFolder = "parts/"
)

// PartPath returns where a [Handler] serves a part, relative to the page.
func PartPath(p *mhtml.Part) string { return partsFolder + p.Section() }

// Handler serves a message's page at "/" and its parts at [PartPath]. Mount it
// with http.StripPrefix under a path that ends in a slash. It checks no
// permissions. Only raster images, fonts, sound and video are served inline:
// anything else, SVG and HTML included, is a download.
//
// Unless opts sets PartURL, the page refers to the handler's own parts. It is
// made when it is first asked for, and a part's body is read only to serve that part.
func Handler(m *mhtml.Message, opts *Options) http.Handler {
	var options Options
	if opts != nil {
		options = *opts
	}
	if options.PartURL == nil {
		options.PartURL = PartPath
	}
	message := sync.OnceValues(func() (*mhtml.Message, error) { return unpack.Open(m) })
	page := sync.OnceValues(func() (*Page, error) {
		opened, err := message()
		if err != nil {
			return nil, err
		}
		return HTML(opened, &options)
	})
	return &handler{message: message, page: page}
}

// Handler serves a page that is already made, and its message's parts, as the function [Handler] does.
// Make the page with [PartPath] as its Options.PartURL to have it refer to them.
func (p *Page) Handler() http.Handler {
	return &handler{
		message: func() (*mhtml.Message, error) { return p.content.Message(), nil },
		page:    func() (*Page, error) { return p, nil },
	}
}

type handler struct {
	message func() (*mhtml.Message, error)
	page    func() (*Page, error)
}

func (h *handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cache-Control", "private, no-cache")
	path := strings.TrimPrefix(request.URL.Path, "/")
	section, isPart := strings.CutPrefix(path, partsFolder)
	var err error
	switch {
	case request.Method != http.MethodGet && request.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
	case path == "":
		err = h.servePage(w)
	case isPart:
		err = h.servePart(w, request, section)
	default:
		http.NotFound(w, request)
	}
	if errors.As(err, new(*mhtml.LimitError)) {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	} else if err != nil { // Its text is the application's, and may not be for the reader.
		http.Error(w, "the message could not be read", http.StatusBadGateway)
	}
}

func (h *handler) servePage(w http.ResponseWriter) error {
	page, err := h.page()
	if err != nil {
		return err
	}
	policy := pageSandbox
	if page.Policy != "" {
		policy = page.Policy + "; " + pageSandbox
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	_, _ = page.WriteTo(w) // The client has gone.
	return nil
}

func (h *handler) servePart(w http.ResponseWriter, request *http.Request, section string) error {
	message, err := h.message()
	if err != nil {
		return err
	}
	p := message.Part(section)
	if p == nil || !p.IsLeaf() && !p.IsMessage() {
		http.NotFound(w, request)
		return nil
	}
	body, err := p.Open()
	if err != nil {
		return err
	}
	mediaType := mediatype.Clean(p.DetectType())
	disposition := "attachment"
	switch {
	case mediatype.IsMedia(mediaType):
		disposition = "inline"
	case mediaType != svgType: // An <img> needs that type. No other may pass for a script or a sheet of the application's.
		mediaType = opaqueType
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": content.Filename(p)}))
	w.Header().Set("Content-Security-Policy", partPolicy)
	http.ServeContent(w, request, "", time.Time{}, body)
	return nil
}
