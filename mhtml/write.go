package mhtml

import (
	"bytes"
	"crypto/md5" //nolint:gosec // RFC 1864 prescribes it.
	"encoding/base64"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/rewrite"
)

// Output is a rewritten message. It shares the input's memory.
type Output struct {
	Rewritten int // links that were changed
	Dangling  int // links that are [Link.Dangling]
	Sealed    int // links that were left alone because a signature covers them
	// BrokenDKIM lists the messages, the outer or forwarded ones, whose
	// DKIM signature the changes invalidate.
	BrokenDKIM []*Part

	pieces [][]byte
}

// Changed reports whether the output differs from the input.
func (o *Output) Changed() bool { return o.Rewritten > 0 }

// WriteTo writes the message.
func (o *Output) WriteTo(w io.Writer) (written int64, err error) {
	for _, piece := range o.pieces {
		n, err := w.Write(piece)
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

// Bytes returns the message, which is the input itself where nothing changed.
func (o *Output) Bytes() []byte {
	if len(o.pieces) == 1 {
		return o.pieces[0]
	}
	return bytes.Join(o.pieces, nil)
}

// patch replaces a span of the input.
type patch struct {
	rewrite.Span
	bytes []byte
}

// writer collects the patches of one rewrite.
type writer struct {
	Output
	message *Message
	patches []patch
	growth  int64
	// bodyGrowth has an entry for each part whose body changed.
	bodyGrowth map[*Part]int
	given      map[*Part]bool // parts that got a Content-ID
}

// Rewrite puts what the policy says in each link's place, and keeps every other
// byte. Signed parts are left alone. Only a limit makes it fail.
func (m *Message) Rewrite(policy Policy) (*Output, error) {
	documents, err := m.Documents()
	if err != nil {
		return nil, err
	}
	w := &writer{message: m, bodyGrowth: map[*Part]int{}, given: map[*Part]bool{}}
	for _, d := range documents {
		if err := w.document(d, policy); err != nil {
			return nil, err
		}
	}
	if len(w.patches) > 0 {
		w.followBodies()
	}
	if int64(len(m.data))+w.growth > m.options.MaxOutput {
		return nil, &LimitError{Limit: OutputLimit, Max: m.options.MaxOutput}
	}
	slices.SortStableFunc(w.patches, func(a, b patch) int { return a.Start - b.Start })
	w.pieces = make([][]byte, 0, 2*len(w.patches)+1)
	copied := 0
	for _, p := range w.patches {
		w.pieces, copied = append(w.pieces, m.data[copied:p.Start], p.bytes), p.End
	}
	w.pieces = append(w.pieces, m.data[copied:])
	return &w.Output, nil
}

func (w *writer) document(d *Document, policy Policy) error {
	var edits []rewrite.Edit
	var needIDs []*Part
	room := w.message.options.MaxOutput - w.growth
	for i := range d.Links {
		l := &d.Links[i]
		if l.Dangling() {
			w.Dangling++
		}
		url, ok := policy(l)
		if !ok || url == l.Value {
			continue
		}
		if room -= int64(len(url)); room < 0 {
			return &LimitError{Limit: OutputLimit, Max: w.message.options.MaxOutput}
		}
		if edits == nil {
			edits = make([]rewrite.Edit, 0, len(d.Links)-i)
		}
		edits = append(edits, l.Edit(url))
		if p := w.message.awaitingID(url); p != nil {
			needIDs = append(needIDs, p)
		}
	}
	if edits = d.SourceEdits(edits); len(edits) == 0 {
		return nil
	}
	if d.isSealed() {
		w.Sealed += len(edits)
		return nil
	}
	w.Rewritten += len(edits)
	for _, p := range needIDs {
		if !w.given[p] {
			w.given[p] = true
			w.setField(p, "Content-ID", "<"+strings.TrimPrefix(p.generatedCID(), "cid:")+">")
		}
	}
	w.editBody(d, edits)
	return nil
}

func (w *writer) editBody(d *Document, edits []rewrite.Edit) {
	p, eol, content := d.Part, d.Part.lineEnd(), d.body.Content
	patches, ok := d.body.Edit(edits, eol)
	if !ok || slices.ContainsFunc(patches, p.addsDelimiter) {
		body := transfer.EncodeQuotedPrintable(rewrite.Splice(content, edits), eol)
		if p.encoding != transfer.QuotedPrintable {
			w.setField(p, "Content-Transfer-Encoding", transfer.QuotedPrintable.String())
		}
		patches = []transfer.Patch{{Span: rewrite.Span{End: len(p.RawBody())}, Lines: body}}
	}
	if _, ok := p.header.Find("Content-MD5"); ok {
		w.setField(p, "Content-MD5", contentMD5(p, content, rewrite.Splice(content, edits)))
	}
	// Where the blank line is missing, a new first line could pass for a header.
	if first := &patches[0]; p.header.NoBlank && first.Start == 0 && !bytes.HasPrefix(first.Lines, []byte("<")) {
		first.Lines = append([]byte(eol), first.Lines...)
	}
	w.patches = slices.Grow(w.patches, len(patches))
	for _, patch := range patches {
		w.patch(p, rewrite.Span{Start: p.header.Body + patch.Start, End: p.header.Body + patch.End}, patch.Lines)
	}
}

// contentMD5 is RFC 1864, which hashes text with CRLF line ends. Where the sender
// hashed the bytes as they are, so does the new sum.
func contentMD5(p *Part, before, after []byte) string {
	sum := func(content []byte) string {
		digest := md5.Sum(content) //nolint:gosec // See the import.
		return base64.StdEncoding.EncodeToString(digest[:])
	}
	if p.encoding != transfer.Base64 && p.encoding != transfer.Binary && sum(before) != p.header.Get("Content-MD5") {
		after = bytes.ReplaceAll(bytes.ReplaceAll(after, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	}
	return sum(after)
}

// patch replaces a span that lies in the body of within, which is nil for the top heading.
func (w *writer) patch(within *Part, span rewrite.Span, text []byte) {
	growth := len(text) - (span.End - span.Start)
	w.patches, w.growth = append(w.patches, patch{span, text}), w.growth+int64(growth)
	for p := within; p != nil; p = p.Parent {
		w.bodyGrowth[p] += growth
	}
}

// setField changes a header's value, or adds the header before the other Content- ones.
func (w *writer) setField(p *Part, name, value string) {
	if f, ok := p.header.Find(name); ok {
		w.patch(p.Parent, rewrite.Span{Start: f.Value, End: f.End}, []byte(" "+value))
		return
	}
	at := p.start
	for _, f := range slices.Backward(p.header.Fields) {
		if name := p.header.Name(f); len(name) > len("Content-") && strings.EqualFold(string(name[:len("Content-")]), "Content-") {
			at = f.Start
		}
	}
	w.patch(p.Parent, rewrite.Span{Start: at, End: at}, []byte(name+": "+value+p.lineEnd()))
}

// followBodies updates what describes a changed body, from the innermost part out.
func (w *writer) followBodies() {
	for _, p := range slices.Backward(w.message.parts) {
		growth, changed := w.bodyGrowth[p]
		if !changed {
			continue
		}
		if _, ok := p.header.Find("Content-Length"); ok {
			w.setField(p, "Content-Length", strconv.Itoa(len(p.RawBody())+growth))
		}
		if _, ok := p.header.Find("DKIM-Signature"); ok && p.startsMessage() {
			w.BrokenDKIM = append(w.BrokenDKIM, p)
		}
	}
}
