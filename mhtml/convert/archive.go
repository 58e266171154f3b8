package convert

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/uniquename"
	"github.com/relink/relink/rewrite"
)

// MHTML converts a message into an archive that Chromium opens whole: CRLF line
// ends, one flat level with the first page first, quoted-printable or base64
// parts, absolute web locations and a closing boundary.
func MHTML(m *mhtml.Message, opts *Options) (*File, error) {
	c, err := newConverter(m, opts)
	if err != nil {
		return nil, err
	}
	a := &archiveFormat{separate: newSeparate(c), names: uniquename.Set{}, taken: map[string]bool{}}
	c.format = a
	c.inChromium = true
	c.keepsWebLinks = true
	a.locate = a.locateEntry
	a.names.Add(indexName)

	location := a.claim(c.message.Top().Root().Location())
	if location == "" {
		location = a.claim(madeUpOrigin + indexName)
	}
	if err := a.run(&entry{name: location, url: location}); err != nil {
		return nil, err
	}
	draft, err := a.draft()
	if err != nil {
		return nil, err
	}
	return &File{Report: c.Report, content: draft}, nil
}

type archiveFormat struct {
	*separate
	names uniquename.Set
	taken map[string]bool
}

// sources are none, as Chromium gives an archive neither scripts nor a network.
func (*archiveFormat) sources() string { return "" }

// claim returns a location in a form that one line of a header can hold, or "" if a part cannot have it.
func (a *archiveFormat) claim(location string) string {
	const longest = 900 // Chromium does not unfold a location.
	location = uri.Escape(location, uri.InHeader)
	if !isWeb(location) && !isMadeUp(location) || strings.Contains(location, "=?") || len(location) > longest {
		return ""
	}
	key := strings.ToLower(uri.Unescape(location))
	if a.taken[key] {
		return ""
	}
	a.taken[key] = true
	return location
}

func (a *archiveFormat) locateEntry(e *entry) {
	location := a.claim(e.part.Location())
	for location == "" {
		location = a.claim(madeUpOrigin + uri.Escape(claimName(a.names, e), uri.Component))
	}
	e.name = location
	e.url = location
}

func (a *archiveFormat) hyperlink(d *document, l *link) error {
	if isWeb(l.URL) && l.Element != "meta" {
		a.linkOutside(d, l, l.URL)
		return nil
	}
	return a.separate.load(d, l)
}

func (a *archiveFormat) load(d *document, l *link) error {
	e := a.entryFor(l.Target, l)
	if l.Use == rewrite.AsFrame && e != a.entries[0] { // Chromium finds a frame by its id.
		d.fill(l, mhtml.CIDURL(e.contentID()))
		return nil
	}
	return a.separate.load(d, l)
}

func (e *entry) contentID() string { return madeUpID(xxh3.HashString128(e.name)) }

func (a *archiveFormat) draft() (*mhtml.Draft, error) {
	parts := make([]*mhtml.Draft, len(a.entries))
	for i, e := range a.entries {
		part, err := e.draft()
		if err != nil {
			return nil, err
		}
		parts[i] = part
	}
	top := mhtml.NewMultipart("related", parts...)
	top.Header.Set("MIME-Version", "1.0")
	copyMainHeaders(top, a.message.Top())
	return top, nil
}

func (e *entry) draft() (*mhtml.Draft, error) {
	part := newExactPart(e.mediaType, "utf-8", nil)
	if !e.isConverted() {
		part = newExactPart(e.mediaType, e.part.Param("charset"), nil)
		part.Header.Set("Content-Transfer-Encoding", "base64")
	}
	if e.isOffered {
		part.Header.SetContentDisposition("attachment", map[string]string{"filename": content.Filename(e.part)})
	}
	part.Header.Set("Content-ID", "<"+e.contentID()+">")
	part.SetLocation(e.name)

	if e.form == exactBytes {
		part.Open = e.part.Open
		return part, nil
	}
	var err error
	part.Body, err = rope.Flatten(e.content, e.size)
	return part, err
}
