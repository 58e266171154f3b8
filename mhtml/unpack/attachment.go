package unpack

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
)

const genericType = "application/octet-stream"

// keptField marks a container that stays beside what was read from it, so that it is never opened twice.
const keptField = "X-Relink-Unpacked"

// attachment is a file that was found in a container.
type attachment struct {
	name      string
	mediaType string // may be empty
	charset   string
	contentID string
	location  string
	isInline  bool
	isKept    bool // it is the container itself
	content   []byte
}

// attachmentOf returns a part of a message as an attachment, with its content.
func attachmentOf(p *mhtml.Part, content []byte) attachment {
	return attachment{
		name:      p.Filename(),
		mediaType: p.MediaType,
		charset:   p.Param("charset"),
		contentID: p.ContentID,
		location:  p.Header("Content-Location"),
		content:   content,
	}
}

// kept returns the attachment as a container that has been read.
func (a attachment) kept() attachment {
	a.isKept = true
	return a
}

// attach returns the part for a file, which decodes to the file's very bytes.
func (j *job) attach(a attachment) (*mhtml.Draft, error) {
	if err := j.budget.AddPart(); err != nil {
		return nil, err
	}
	if err := j.budget.Spend(int64(len(a.content))); err != nil {
		return nil, err
	}
	if err := j.budget.CheckHeader(len(a.name) + len(a.mediaType) + len(a.contentID) + len(a.location)); err != nil {
		return nil, err
	}
	d := &mhtml.Draft{Body: a.content}
	d.Header.Set("Content-Transfer-Encoding", "base64")
	if a.isKept {
		d.Header.Set(keptField, "yes")
	}
	if a.location != "" {
		d.SetLocation(a.location)
	}
	if id := oneLine(a.contentID); id != "" {
		d.Header.Set("Content-ID", "<"+id+">")
	}
	disposition := "attachment"
	if a.isInline {
		disposition = "inline"
	}
	d.Header.SetContentDisposition(disposition, parameter("filename", oneLine(a.name)))
	d.Header.SetContentType(a.usableType(), parameter("charset", a.charset))
	return d, nil
}

// parameter returns a list of one parameter, or of none if the value is empty.
func parameter(name, value string) map[string]string {
	if value == "" {
		return nil
	}
	return map[string]string{name: value}
}

// usableType returns the stated type, or else the one that the name or the content shows.
func (a *attachment) usableType() string {
	stated := cleanType(a.mediaType)
	if stated == genericType {
		stated = cmp.Or(mediatype.ByExtension(path.Ext(a.name)), sniffType(a.content))
	}
	switch {
	case strings.HasSuffix(stated, "delivery-status"), strings.HasSuffix(stated, "disposition-notification"):
		return "text/plain"
	case strings.HasPrefix(stated, "message/"): // RFC 2046 allows these no base64.
		return genericType
	}
	return stated
}

// cleanType returns a media type that can be written in a header.
func cleanType(mediaType string) string {
	mediaType = mediatype.Clean(strings.ToLower(strings.TrimSpace(mediaType)))
	if strings.HasPrefix(mediaType, "/") || strings.HasSuffix(mediaType, "/") {
		return genericType
	}
	return mediaType
}

// sniffType recognizes pictures and PDF, which Outlook stores with no name when they were pasted in.
func sniffType(content []byte) string {
	sniffed := http.DetectContentType(content)
	if mediatype.IsRaster(sniffed) || sniffed == "application/pdf" {
		return sniffed
	}
	return genericType
}
