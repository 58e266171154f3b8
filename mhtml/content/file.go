package content

import (
	"cmp"
	"path"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
)

// File is a part that a reader may want to save.
type File struct {
	Part *mhtml.Part
	// Filename is decoded, never empty, and holds no folder or control character.
	Filename  string
	MediaType string
	// Inline says that the page displays the file, or that it is a resource of
	// a saved web page. Every other file is an attachment.
	Inline bool
}

// role is what the structure of a message says about a file.
type role uint8

const (
	referable role = iota // it is displayed only if a page refers to it
	displayed             // it is also a body
)

// candidate is a file before it is known what the pages display.
type candidate struct {
	part *mhtml.Part
	role role
}

func (l *layout) addFile(p *mhtml.Part, role role) {
	if isCalendar(p) {
		l.calendars = append(l.calendars, p)
	}
	l.files = append(l.files, candidate{p, role})
}

// Files returns the message's inline files and attachments. It fetches no body.
//
// Displays reports whether the HTML bodies display a part. A renderer knows that
// already; others get it from [Prose.Displays]. If it is nil, they display none.
func (c *Content) Files(displays func(*mhtml.Part) bool) []File {
	files := make([]File, len(c.files))
	for i, f := range c.files {
		files[i] = File{Part: f.part, Filename: Filename(f.part), MediaType: mediaTypeOf(f.part)}
		files[i].Inline = c.isInline(f, files[i].MediaType, displays)
	}
	return files
}

func (c *Content) isInline(f candidate, mediaType string, displays func(*mhtml.Part) bool) bool {
	switch {
	case f.part.IsAttachment():
		return false
	case c.isResource(f.part):
		return true
	case strings.HasPrefix(mediaType, "image/") && !isWebImage(mediaType):
		// A page can show only a converted copy of such a picture, so the original is offered too.
		return false
	case f.role == displayed:
		return true
	}
	return displays != nil && displays(f.part)
}

// isResource reports whether a part was saved with a web page, whether or not the page still uses it.
func (c *Content) isResource(p *mhtml.Part) bool {
	return c.webPage && p.InAggregate() && (hasLocation(p) || p.Filename() == "")
}

// mediaTypeOf returns the type that a browser would take a part for. Where
// looking at the body would take a fetch, it goes by the label and the name.
func mediaTypeOf(p *mhtml.Part) string {
	if p.InMemory() {
		return p.DetectType()
	}
	if p.MediaType == "application/octet-stream" {
		return cmp.Or(mediatype.ByExtension(path.Ext(p.Filename())), p.MediaType)
	}
	return p.MediaType
}

func isWebImage(mediaType string) bool {
	return mediatype.IsRaster(mediaType) || mediaType == "image/svg+xml"
}

// Filename returns a name to show for a part: the sender's, the last segment of
// its location, or one made from its section number. It is never empty, and
// holds no folder, control character or mark that changes the text's direction.
func Filename(p *mhtml.Part) string {
	if name := lastSegment(p.Filename()); name != "" {
		return name
	}
	if name := lastSegment(locationPath(p)); name != "" {
		return name
	}
	if isCalendar(p) {
		return "invite.ics"
	}
	name := "part-" + p.Section()
	if extensions := mediatype.Extensions(mediaTypeOf(p)); extensions != nil {
		name += extensions[0]
	}
	return name
}

// locationPath returns a part's Content-Location up to the end of its path, decoded.
func locationPath(p *mhtml.Part) string {
	location := p.Header("Content-Location")
	if uri.Scheme(location) == "cid" {
		return ""
	}
	if end := strings.IndexAny(location, "?#"); end >= 0 {
		location = location[:end]
	}
	return strings.ToValidUTF8(uri.Unescape(strings.TrimRight(location, "/")), "_")
}

func lastSegment(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if isControl(r) {
			return -1
		}
		return r
	}, name)
	return strings.Trim(name, ". ")
}
