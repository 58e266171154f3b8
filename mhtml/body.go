package mhtml

import (
	"io"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/mhtml/internal/scratch"
)

// Open returns a reader of the body without its transfer encoding. It decodes a
// piece at a time, so a large part is never held twice. Only a fetch makes it fail.
func (p *Part) Open() (io.ReadSeeker, error) { return p.node.Open() }

// Content returns all that [Part.Open] would read. It may share the input's memory.
func (p *Part) Content() ([]byte, error) {
	body, err := p.decode()
	return body.Content, err
}

// Body is [Part.Content] where nothing has to be fetched. After a failed fetch
// it is empty, and [Message.Err] says why.
func (p *Part) Body() []byte {
	content, _ := p.Content() // The message keeps the error.
	return content
}

func (p *Part) decode() (transfer.Body, error) {
	return p.node.Decode(func(size int) []byte { return scratch.Take(p.message, size) })
}

// Text returns the content in UTF-8. It obeys a byte order mark and then the
// charset parameter. With neither, the text is UTF-8 if it can be, and otherwise
// windows-1252. The markup of HTML, XML and CSS can name a charset too: read those with [Part.Scan].
func (p *Part) Text() (string, error) {
	content, err := p.Content()
	text, _ := charset.Text(content, p.Param("charset")) // Message.Defects lists what does not fit.
	return string(text), err
}

// Size returns the length of the content. It fetches nothing, and so only
// estimates the length of a base64 or quoted-printable body that is not [Part.InMemory].
func (p *Part) Size() int64 {
	if !p.InMemory() {
		return int64(p.node.ContentEncoding().EstimateSize(p.node.EncodedSize()))
	}
	// With the body in memory, neither call can fail.
	r, _ := p.Open()
	size, _ := r.Seek(0, io.SeekEnd)
	return size
}

// RawSize returns the length of [Part.RawBody], which is at least that of the content. It reads nothing.
func (p *Part) RawSize() int64 { return int64(p.node.EncodedSize()) }

// InMemory reports whether the body can be read with no fetch. In a message from [Parse] it always can.
func (p *Part) InMemory() bool { return p.node.IsInMemory() }

// Raw returns the part as it stands in the input, headers included. It fails as [Part.Body] does.
func (p *Part) Raw() []byte {
	raw, _ := p.node.Raw() // The message keeps the error.
	return raw
}

// RawBody returns the body as it stands in the input. It fails as [Part.Body] does.
func (p *Part) RawBody() []byte {
	raw, _ := p.node.RawBody() // The message keeps the error.
	return raw
}
