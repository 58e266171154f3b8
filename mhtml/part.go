package mhtml

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/rewrite"
)

// Part is a node of a message's MIME tree. Its fields are for reading only.
type Part struct {
	Parent *Part
	// Children are the parts of a multipart, or the top part of a forwarded message.
	Children []*Part

	MediaType string // in lower case, such as "text/html"
	ContentID string // without brackets; empty if it has none

	message *Message
	index   int // in message.parts
	number  int // among its siblings, from 1
	start   int
	end     int
	header  header.Header

	params   header.Params
	boundary string
	encoding transfer.Encoding
	typed    bool // it has a usable Content-Type
	cleanID  bool
	sealed   bool // it lies within signed or encrypted content

	labels
	scope *scope
	root  *Part

	generateID  sync.Once
	generatedID string
}

// readHeader fills in what the part's own heading says.
func (p *Part) readHeader() {
	h := &p.header
	p.note(NoBlankLine, h.NoBlank)
	p.note(UnindentedHeaderLine, h.Unindented)

	var clean bool
	p.MediaType, p.params, clean = header.ParseParams(h.Get("Content-Type"))
	p.note(MalformedParameters, !clean)
	kind, subtype, _ := strings.Cut(p.MediaType, "/")
	if p.typed = kind != "" && subtype != ""; !p.typed {
		p.note(WrongMediaType, p.MediaType != "")
		p.MediaType = "text/plain"
		if p.Parent != nil && p.Parent.MediaType == "multipart/digest" {
			p.MediaType, p.typed = "message/rfc822", true // RFC 2046 section 5.1.5
		}
	}
	if value := h.Get("Content-Transfer-Encoding"); value != "" {
		p.encoding, clean = transfer.Parse(value)
		p.note(MisspeltEncoding, !clean)
	}
	if value := h.Get("Content-ID"); value != "" {
		p.ContentID, p.cleanID = header.ID(value)
		p.note(UnbracketedContentID, !p.cleanID)
	}
	if value := h.Get("Content-Location"); value != "" {
		p.rawLocation = header.URL(value, !p.message.options.Strict)
	}
	if parent := p.Parent; parent != nil {
		p.sealed = parent.sealed || parent.MediaType == "multipart/signed" || parent.MediaType == "multipart/encrypted"
	}
}

// IsLeaf reports whether the part has a body of its own and no parts below it.
// A multipart that could not be split is a leaf.
func (p *Part) IsLeaf() bool { return len(p.Children) == 0 }

// IsMessage reports whether the part's media type is that of a forwarded message.
func (p *Part) IsMessage() bool {
	return p.MediaType == "message/rfc822" || p.MediaType == "message/global" || p.MediaType == "message/news"
}

// IsHTML reports whether the part's media type is HTML or XHTML.
func (p *Part) IsHTML() bool {
	return p.MediaType == "text/html" || p.MediaType == "application/xhtml+xml"
}

func (p *Part) isMultipart() bool { return strings.HasPrefix(p.MediaType, "multipart/") }

func (p *Part) isRelated() bool { return p.MediaType == "multipart/related" }

// startsMessage reports whether the part is the top of a message, forwarded or not.
func (p *Part) startsMessage() bool { return p.Parent == nil || p.Parent.IsMessage() }

// IsAttachment reports whether the part's Content-Disposition is "attachment".
func (p *Part) IsAttachment() bool {
	disposition, _, _ := header.ParseParams(p.header.Get("Content-Disposition"))
	return disposition == "attachment"
}

// Filename returns the decoded file name that the sender gave, or "". It may
// hold anything, path separators included.
func (p *Part) Filename() string {
	_, params, _ := header.ParseParams(p.header.Get("Content-Disposition"))
	return p.headerText(cmp.Or(params.Get("filename"), p.params.Get("name")))
}

// Header returns the first header of a name as UTF-8 text, unfolded and with
// encoded words decoded, or "".
func (p *Part) Header(name string) string { return p.headerText(header.Unfold(p.header.Get(name))) }

// headerText decodes a value. Raw 8-bit text that is not UTF-8 is in the body's charset.
func (p *Part) headerText(value string) string {
	if !utf8.ValidString(value) {
		text, _ := rewrite.Decode([]byte(value), rewrite.SyntaxHTML, &rewrite.Options{Charset: p.Root().Param("charset")})
		value = string(text)
	}
	return strings.ToValidUTF8(header.DecodeWords(value), "\ufffd")
}

// Param returns a parameter of the Content-Type by its lower-case name, or "".
func (p *Part) Param(name string) string { return p.params.Get(name) }

// Raw returns the part as it stands in the input, headers included.
func (p *Part) Raw() []byte { return p.message.data[p.start:p.end:p.end] }

// RawBody returns the body as it stands in the input.
func (p *Part) RawBody() []byte { return p.message.data[p.header.Body:p.end:p.end] }

// Body returns the body without its transfer encoding. It may share the input's memory.
func (p *Part) Body() []byte {
	if !p.IsLeaf() {
		return p.RawBody()
	}
	return p.decode().Content
}

func (p *Part) decode() transfer.Body {
	raw := p.RawBody()
	return p.encoding.Decode(p.message.buffer(p.encoding.BufferSize(raw)), raw)
}

// InAggregate reports whether the part lies within a multipart/related of its own message.
func (p *Part) InAggregate() bool { return p.scope.related != nil }

// Section returns the part's IMAP section number, such as "2.1" (RFC 9051 section
// 6.4.5). The multipart at the top of a message is "TEXT", or "2.TEXT" in part 2.
func (p *Part) Section() string {
	var steps []string
	if p.startsMessage() && p.isMultipart() && !p.IsLeaf() {
		steps = append(steps, "TEXT")
	}
	for ; p != nil; p = p.Parent {
		if !p.startsMessage() || !p.isMultipart() || p.IsLeaf() {
			steps = append(steps, strconv.Itoa(p.number))
		}
	}
	slices.Reverse(steps)
	return strings.Join(steps, ".")
}

// lineEnd returns the line end that the part's heading uses.
func (p *Part) lineEnd() string {
	from := p.start
	if p.header.Body == p.start {
		from = max(p.start-2, 0)
	}
	if _, eol, _ := transfer.CutLine(p.message.data[from:]); len(eol) == 1 {
		return "\n"
	}
	return "\r\n"
}
