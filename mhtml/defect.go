package mhtml

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/rewrite"
)

// DefectKind is a kind of damage. Its value describes it.
type DefectKind string

// The kinds of damage that [Parse] reads past.
const (
	TextBeforeHeaders    DefectKind = "a byte order mark, blank lines or other text before the headers"
	NoBlankLine          DefectKind = "no blank line after the headers"
	UnindentedHeaderLine DefectKind = "a header continues on a line with no indent"
	BareLineFeeds        DefectKind = "lines end in LF, not CRLF"
	MalformedParameters  DefectKind = "malformed Content-Type parameters"
	MisspeltEncoding     DefectKind = "a misspelt or unknown transfer encoding"
	WrongMediaType       DefectKind = "the media type does not fit the content or its use"
	SinglePartArchive    DefectKind = "an archive with one part and no multipart/related"
	NoClosingBoundary    DefectKind = "no closing boundary: the message may be cut off"
	NoOpeningBoundary    DefectKind = "no opening boundary"
	NoBoundaryParameter  DefectKind = "a multipart with no boundary parameter"
	AmbiguousBoundary    DefectKind = "a boundary that begins with or repeats an enclosing one"
	DamagedEncoding      DefectKind = "damaged base64, quoted-printable or uuencode"
	BinaryEncoding       DefectKind = "a binary part, which a change of line ends would damage"
	RepeatedContentID    DefectKind = "a Content-ID that an earlier part has"
	RepeatedLocation     DefectKind = "a Content-Location that an earlier part has"
	UnbracketedContentID DefectKind = "a Content-ID without brackets or in encoded words"
)

// Defect is damage in one part.
type Defect struct {
	Part *Part
	Kind DefectKind
}

func (p *Part) note(kind DefectKind, present bool) {
	if present {
		p.message.defects = append(p.message.defects, Defect{p, kind})
	}
}

// CutOff reports whether the message ends before its closing boundary.
func (m *Message) CutOff() bool { return m.cutOff }

// Defects lists the damage in the message, by part. It decodes every body to find it.
func (m *Message) Defects() []Defect {
	defects := slices.Clone(m.defects)
	add := func(p *Part, kind DefectKind, present bool) {
		if present {
			defects = append(defects, Defect{p, kind})
		}
	}
	add(m.Top(), BareLineFeeds, m.hasBareLineFeeds())
	usedAsSheet := map[*Part]bool{}
	documents, _ := m.Documents() // Past a limit, uses are unknown and Links says why.
	for _, doc := range documents {
		usedAsSheet[doc.Part] = doc.Syntax == rewrite.SyntaxCSS
	}
	var buffer []byte
	for _, p := range m.parts {
		if p.IsLeaf() {
			buffer = slices.Grow(buffer[:0], p.encoding.BufferSize(p.RawBody()))
			add(p, DamagedEncoding, p.encoding.Decode(buffer, p.RawBody()).Damaged)
			add(p, BinaryEncoding, p.encoding == transfer.Binary)
			add(p, WrongMediaType, p.DetectType() != p.MediaType && (!p.IsAttachment() || !p.hasGenericType()) ||
				usedAsSheet[p] && p.MediaType != "text/css")
		}
		add(p, RepeatedContentID, p.scope.repeats(byID, p.ContentID, p))
		add(p, RepeatedLocation, p.scope.repeats(byLocation, p.location, p))
	}
	slices.SortStableFunc(defects, func(a, b Defect) int { return cmp.Compare(a.Part.index, b.Part.index) })
	return defects
}

func (m *Message) hasBareLineFeeds() bool {
	bare := func(text []byte) bool { return bytes.Count(text, []byte("\n")) > bytes.Count(text, []byte("\r\n")) }
	from := 0
	for _, p := range m.parts {
		if p.IsLeaf() && p.encoding == transfer.Binary {
			if bare(m.data[from:p.header.Body]) {
				return true
			}
			from = p.end
		}
	}
	return bare(m.data[from:])
}
