package mhtml

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml/internal/mimetree"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/rewrite"
)

// DefectKind is a kind of damage. Its value describes it.
type DefectKind string

// The kinds of damage that [Parse] reads past.
const (
	TextBeforeHeaders    DefectKind = "a byte order mark, blank lines or other text before the headers"
	NoBlankLine          DefectKind = mimetree.NoBlankLine
	UnindentedHeaderLine DefectKind = mimetree.UnindentedHeaderLine
	MalformedParameters  DefectKind = mimetree.MalformedParameters
	MisspeltEncoding     DefectKind = mimetree.MisspeltEncoding
	WrongMediaType       DefectKind = mimetree.WrongMediaType
	SinglePartArchive    DefectKind = "an archive with one part and no multipart/related"
	NoClosingBoundary    DefectKind = mimetree.NoClosingBoundary
	NoOpeningBoundary    DefectKind = mimetree.NoOpeningBoundary
	NoBoundaryParameter  DefectKind = mimetree.NoBoundaryParameter
	AmbiguousBoundary    DefectKind = mimetree.AmbiguousBoundary
	DamagedEncoding      DefectKind = "damaged base64, quoted-printable or uuencode"
	BinaryEncoding       DefectKind = "a binary part, which a change of line ends would damage"
	RepeatedContentID    DefectKind = "a Content-ID that an earlier part has"
	RepeatedLocation     DefectKind = "a Content-Location that an earlier part has"
	UnknownCharset       DefectKind = "a charset that cannot be decoded"
	WrongCharset         DefectKind = "text that does not fit its charset"
	UnbracketedContentID DefectKind = "a Content-ID without brackets or in encoded words"
)

// Defect is damage in one part.
type Defect struct {
	Part *Part
	Kind DefectKind
}

// note records a defect while the message is being built.
func (p *Part) note(kind DefectKind) {
	p.message.defects = append(p.message.defects, Defect{p, kind})
}

// CutOff reports whether the message ends before its closing boundary.
func (m *Message) CutOff() bool { return m.tree.CutOff }

// Defects lists the damage in the message, by part. To find it, it decodes every
// body that is [Part.InMemory] or can hold links.
func (m *Message) Defects() []Defect {
	var defects []Defect
	for _, d := range m.tree.Defects {
		defects = append(defects, Defect{m.partOf(d.Part), DefectKind(d.Problem)})
	}
	defects = append(defects, m.defects...)

	documentOf := map[*Part]*Document{}
	documents, _ := m.Documents() // Past a limit, uses are unknown and Links says why.
	for _, d := range documents {
		documentOf[d.Part] = d
	}
	for _, p := range m.parts {
		d := documentOf[p]
		for _, kind := range slices.Concat(p.bodyDefects(d), p.charsetDefects(d), p.addressDefects()) {
			defects = append(defects, Defect{p, kind})
		}
	}
	slices.SortStableFunc(defects, func(a, b Defect) int { return cmp.Compare(a.Part.node.Index, b.Part.node.Index) })
	return slices.Compact(defects)
}

// bodyDefects takes the part as a document, or nil if it is none.
func (p *Part) bodyDefects(d *Document) (kinds []DefectKind) {
	if !p.IsLeaf() || !p.InMemory() {
		return nil
	}
	if p.hasDamagedEncoding(d) {
		kinds = append(kinds, DamagedEncoding)
	}
	if p.node.Encoding == transfer.Binary {
		kinds = append(kinds, BinaryEncoding)
	}
	isSheet := d != nil && d.Syntax == rewrite.SyntaxCSS
	isUntypedFile := p.IsAttachment() && p.hasGenericType()
	if p.DetectType() != p.MediaType && !isUntypedFile || isSheet && p.MediaType != "text/css" {
		kinds = append(kinds, WrongMediaType)
	}
	return kinds
}

func (p *Part) hasDamagedEncoding(d *Document) bool {
	if d != nil { // It has been decoded already.
		return d.body.Damaged
	}
	return p.node.Encoding.IsDamaged(p.RawBody())
}

// decodedBody is [Part.Body] that does not decode a document again.
func (p *Part) decodedBody(d *Document) []byte {
	if d != nil {
		return d.body.Content
	}
	return p.Body()
}

// charsetDefects covers the headers and the text that a reader is shown.
func (p *Part) charsetDefects(d *Document) (kinds []DefectKind) {
	var problems []charset.Problem
	block := &p.node.Header
	for i, f := range block.Fields {
		if bytes.Contains(block.Lines(i), []byte("=?")) {
			problems = append(problems, header.WordsProblem(block.Folded(f)))
		}
	}
	label := p.Param("charset")
	if label == "" && d != nil && d.Charset != charset.Windows1252.Name { // That one is only a guess.
		label = d.Charset
	}
	isShownText := d != nil || strings.HasPrefix(p.MediaType, "text/") && !p.IsAttachment()
	if label != "" && isShownText && p.InMemory() {
		_, problem := charset.Text(p.decodedBody(d), label)
		problems = append(problems, problem)
	}
	if slices.Contains(problems, charset.UnknownLabel) {
		kinds = append(kinds, UnknownCharset)
	}
	if slices.Contains(problems, charset.Misfit) {
		kinds = append(kinds, WrongCharset)
	}
	return kinds
}

func (p *Part) addressDefects() (kinds []DefectKind) {
	if p.Parent == nil && p.IsLeaf() && p.rawLocation != "" && p.node.Header.Get("To") == "" {
		kinds = append(kinds, SinglePartArchive)
	}
	if p.scope.repeats(byID, p.ContentID, p) {
		kinds = append(kinds, RepeatedContentID)
	}
	if p.scope.repeats(byLocation, p.location, p) {
		kinds = append(kinds, RepeatedLocation)
	}
	return kinds
}

// isEnvelopeOnly reports whether text is an mbox "From " line, which a saved message often keeps.
func isEnvelopeOnly(text []byte) bool {
	return bytes.HasPrefix(text, []byte("From ")) && mimetree.SkipEnvelope(text, 0) == len(text)
}
