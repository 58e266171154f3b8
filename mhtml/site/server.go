package site

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/mailbox"
)

// Server serves a site without writing it. Give [mailbox.Run] its Work as the function
// and the server itself as the sink, and then call Handler.
//
// The run only lists the messages. Each is read again when its page is asked for.
type Server struct {
	*collection

	mutex  sync.Mutex
	recent []*opened // the most recent last
}

// NewServer returns a server with no messages.
func NewServer(opts *Options) *Server { return &Server{collection: newCollection(opts, "")} }

// Work is the [mailbox.Func] of the run.
func (s *Server) Work(source *mailbox.Message) (mailbox.Result, error) {
	msg, err := source.Parse(s.options.Parse)
	if err != nil {
		return mailbox.Result{}, err
	}
	message, err := newReading(msg).describe(source, s.options.Links)
	if err != nil {
		return mailbox.Result{}, err
	}
	if source.CanReread() {
		message.entry.bookmark = source.Bookmark()
	} else {
		message.entry.copy, err = s.scratch.keep(source.Unquoted())
	}
	return mailbox.Result{Output: message}, stop(err)
}

// Handler returns the site. Call it once, after the run. Mount it with
// http.StripPrefix under a path that ends in a slash. It checks no permissions.
//
// It refuses a Host header that Options.Hosts does not allow, so that no web
// page can reach it by pointing a name of its own at this machine.
func (s *Server) Handler() (http.Handler, error) {
	if err := s.arrange(); err != nil {
		return nil, err
	}
	return http.HandlerFunc(s.serve), nil
}

// Discard removes the server's temporary file. Its handler then fails.
func (s *Server) Discard() { s.scratch.remove() }

func (s *Server) serve(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
	name := strings.TrimPrefix(request.URL.Path, "/")
	switch {
	case !s.allowsHost(request.Host):
		http.Error(w, "this server does not answer to that name", http.StatusMisdirectedRequest)
	case request.Method != http.MethodGet && request.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
	case name == "" && len(s.entries) == 1:
		w.Header().Set("Location", s.entries[0].stem+".html") // http.Redirect would lose the prefix.
		w.WriteHeader(http.StatusFound)
	default:
		s.serveName(w, request, cmp.Or(name, indexPage))
	}
}

func (s *Server) allowsHost(header string) bool {
	host := (&url.URL{Host: header}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil && address.IsLoopback() {
		return true
	}
	isHost := func(name string) bool { return strings.EqualFold(name, host) }
	return isHost("localhost") || slices.ContainsFunc(s.options.Hosts, isHost)
}

var errNoPage = errors.New("there is no page at this address")

func (s *Server) serveName(w http.ResponseWriter, request *http.Request, name string) {
	out := newMarkup()
	defer out.release()
	isOwn := true
	err := errNoPage
	if page := s.pages[name]; page != nil {
		err = page(out)
	} else if e := s.byID[idIn(name)]; e != nil {
		isOwn, err = s.writeOfMessage(out, e, name, request.URL.Query().Get(remoteKey) == remoteValue)
	}
	if err != nil {
		s.serveError(w, name, err)
		return
	}
	setType(w.Header(), name, isOwn)
	http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(out.bytes))
}

// setType says what a file is. One that comes from a message is never a script, and gets a sandbox.
func setType(header http.Header, name string, isOwn bool) {
	const opaqueType = "application/octet-stream"
	mediaType := cmp.Or(mediatype.ByExtension(path.Ext(name)), opaqueType)
	if !isOwn {
		header.Set("Content-Security-Policy", "script-src 'none'; frame-ancestors 'self'; sandbox "+sandboxRights)
		if strings.Contains(mediaType, "script") {
			mediaType = opaqueType
		}
	}
	if isOwn || mediaType == "text/html" || mediaType == "text/css" {
		mediaType += "; charset=utf-8"
	}
	header.Set("Content-Type", mediaType)
}

func (s *Server) serveError(w http.ResponseWriter, name string, err error) {
	title := "This message cannot be shown"
	status := http.StatusInternalServerError
	if errors.Is(err, errNoPage) {
		title = "Not found"
		status = http.StatusNotFound
	}
	out := newMarkup()
	defer out.release()
	s.startPage(out, layout{title: title, root: rootFrom(name), policy: plainPolicy})
	out.add(`<div class="empty"><h1>{}</h1><p class="sentence">{}.</p></div>`, title, err.Error())
	endPage(out)
	setType(w.Header(), indexPage, true)
	w.WriteHeader(status)
	_, _ = out.WriteTo(w) // The client has gone.
}

// opened is a message whose articles and files have been made.
type opened struct {
	entry       *entry
	allowRemote bool

	once     sync.Once
	articles map[string]servedArticle
	files    map[string]io.WriterTo
	err      error
}

type servedArticle struct {
	*article
	bytes []byte
}

// writeOfMessage writes a page or a file of a message. It reports whether that is one of the site's own pages.
func (s *Server) writeOfMessage(out *markup, e *entry, name string, allowRemote bool) (isOwn bool, err error) {
	message := s.open(e, allowRemote)
	if message.err != nil {
		return false, message.err
	}
	if file := message.files[name]; file != nil {
		_, err := file.WriteTo(out)
		return false, err
	}
	a, ok := message.articles[name]
	if !ok {
		return false, errNoPage
	}
	policy := messagePolicy
	if allowRemote {
		policy = remotePolicy
	}
	return true, s.writeMessagePage(out, e, a.article, policy, func() error {
		_, err := out.Write(a.bytes)
		return err
	})
}

// open keeps the last few messages, since a browser asks for a page's pictures right after the page.
func (s *Server) open(e *entry, allowRemote bool) *opened {
	const mostKept = 4
	s.mutex.Lock()
	message := &opened{entry: e, allowRemote: allowRemote}
	at := slices.IndexFunc(s.recent, func(o *opened) bool { return o.entry == e && o.allowRemote == allowRemote })
	if at >= 0 {
		message = s.recent[at]
		s.recent = slices.Delete(s.recent, at, at+1)
	} else if len(s.recent) == mostKept {
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	s.recent = append(s.recent, message)
	s.mutex.Unlock()

	message.once.Do(func() { message.err = s.makeArticles(message) })
	return message
}

func (s *Server) makeArticles(message *opened) error {
	source, err := s.readAgain(message.entry)
	if err != nil {
		return err
	}
	msg, err := source.Parse(s.options.Parse)
	if err != nil {
		return err
	}
	message.articles = map[string]servedArticle{}
	message.files = map[string]io.WriterTo{}
	maker := &articleMaker{Options: &s.options, filesFolder: message.entry.stem + "/files/", isServed: true, allowRemote: message.allowRemote}
	maker.putFile = func(name string, content io.WriterTo) error {
		message.files[name] = content
		return nil
	}
	maker.putArticle = func(a *article, out *markup) error {
		message.articles[a.stem+".html"] = servedArticle{article: a, bytes: bytes.Clone(out.bytes)}
		return nil
	}
	return maker.makeAll(message.entry, newReading(msg))
}

func (s *Server) readAgain(e *entry) (*mailbox.Message, error) {
	if e.bookmark != nil {
		return e.bookmark.Read()
	}
	data := &markup{}
	err := s.scratch.appendTo(data, e.copy)
	return &mailbox.Message{Data: data.bytes}, err
}
