package mimetree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/relink/relink/mhtml/internal/limit"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Part is a node of a [Tree].
type Part struct {
	Parent   *Part
	Children []*Part // the parts of a multipart, or the top part of a forwarded message
	Index    int     // in Tree.Parts
	Number   int     // among its siblings, from 1

	Header    header.Block
	MediaType string // in lower case; the default where HasType is false
	HasType   bool   // it has a usable Content-Type
	Params    header.Params
	Encoding  transfer.Encoding
	Signed    bool // it lies within a multipart/signed or multipart/encrypted

	depth    int
	boundary string
	outdated bool // a part below it has a substitute, which its stored body lacks

	// The offsets count in data, which holds the header block and, unless the
	// body is remote, the body too.
	data          []byte
	delimiter     int // the delimiter line before the part, or start if there is none
	start, end    int
	nextDelimiter int // the delimiter line after the part, or the end of data

	remote   *remoteBody    // nil for a body that lies in data
	enclosed *transfer.Body // the decoded body of an encoded message, in which its parts lie
	memo     *bodyMemo
}

// readHeader reads the header block at p.start, which ends early at a line for which isDelimiter holds.
func (t *Tree) readHeader(p *Part, isDelimiter func(line []byte) bool) error {
	var fits bool
	p.Header, fits = header.Read(p.data, p.start, t.limits.MaxHeader, isDelimiter)
	if !fits {
		return &limit.Error{Limit: limit.Header, Max: int64(t.limits.MaxHeader)}
	}
	if p.Header.NoBlank {
		t.note(p, NoBlankLine)
	}
	if p.Header.Unindented {
		t.note(p, UnindentedHeaderLine)
	}
	t.readContentType(p)
	if value := p.Header.Get("Content-Transfer-Encoding"); value != "" {
		var wellSpelt bool
		p.Encoding, wellSpelt = transfer.Parse(value)
		if !wellSpelt {
			t.note(p, MisspeltEncoding)
		}
	}
	return nil
}

func (t *Tree) readContentType(p *Part) {
	var wellFormed bool
	p.MediaType, p.Params, wellFormed = header.ParseParams(p.Header.Get("Content-Type"))
	if !wellFormed {
		t.note(p, MalformedParameters)
	}
	kind, subtype, _ := strings.Cut(p.MediaType, "/")
	p.HasType = kind != "" && subtype != ""
	if p.HasType {
		return
	}
	if p.MediaType != "" {
		t.note(p, WrongMediaType)
	}
	p.MediaType = "text/plain"
	if p.inDigest() { // RFC 2046 section 5.1.5
		p.MediaType = "message/rfc822"
		p.HasType = true
	}
}

func (p *Part) inDigest() bool { return p.Parent != nil && p.Parent.MediaType == "multipart/digest" }

// IsLeaf reports whether no parts lie below the part. A multipart that could not be split is a leaf.
func (p *Part) IsLeaf() bool { return len(p.Children) == 0 }

// IsMultipart reports whether the part's media type is a multipart one.
func (p *Part) IsMultipart() bool { return strings.HasPrefix(p.MediaType, "multipart/") }

// IsMessage reports whether the part's media type is that of a forwarded message.
func (p *Part) IsMessage() bool {
	return p.MediaType == "message/rfc822" || p.MediaType == "message/global" || p.MediaType == "message/news"
}

// StartsMessage reports whether the part is the top of a message, forwarded or not.
func (p *Part) StartsMessage() bool { return p.Parent == nil || p.Parent.IsMessage() }

// IsAttachment reports whether the part's Content-Disposition is "attachment".
func (p *Part) IsAttachment() bool {
	disposition, _, _ := header.ParseParams(p.Header.Get("Content-Disposition"))
	return disposition == "attachment"
}

func (p *Part) signsChildren() bool {
	return p.MediaType == "multipart/signed" || p.MediaType == "multipart/encrypted"
}

// hasNumber is false for the multipart at the top of a message, which IMAP does not number.
func (p *Part) hasNumber() bool { return !p.StartsMessage() || !p.IsMultipart() || p.IsLeaf() }

// Section returns the part's IMAP section number (RFC 9051 section 6.4.5).
func (p *Part) Section() string {
	var steps []string
	if !p.hasNumber() {
		steps = append(steps, "TEXT")
	}
	for ; p != nil; p = p.Parent {
		if p.hasNumber() {
			steps = append(steps, strconv.Itoa(p.Number))
		}
	}
	slices.Reverse(steps)
	return strings.Join(steps, ".")
}

// step follows one step of a section number, or returns nil.
func (p *Part) step(step string, atMessage bool) *Part {
	if atMessage && (p.hasNumber() || strings.EqualFold(step, "TEXT")) {
		return p
	}
	number, err := strconv.Atoi(step)
	if err != nil {
		return nil
	}
	if position, found := p.childPosition(number); found {
		return p.Children[position]
	}
	return nil
}

// childPosition searches, because the numbers have gaps where a part was left out.
func (p *Part) childPosition(number int) (position int, found bool) {
	return slices.BinarySearchFunc(p.Children, number, func(child *Part, number int) int { return child.Number - number })
}

// LineEnd returns the line end that the part's header block uses.
func (p *Part) LineEnd() string {
	from := p.start
	if p.Header.Body == p.start { // With no header block, the line before it tells.
		from = max(p.start-len(crlf), 0)
	}
	_, eol, _ := transfer.CutLine(p.data[from:])
	if len(eol) == 1 {
		return "\n"
	}
	return crlf
}
