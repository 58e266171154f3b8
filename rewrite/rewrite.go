package rewrite

import "io"

// Func decides what stands in a reference's place. It returns false to leave the reference alone.
type Func func(Ref) (url string, ok bool)

// Absolute is a [Func] that makes relative references absolute. Bare fragments stay.
func Absolute(r Ref) (string, bool) { return r.URL, r.IsRelative() && !r.IsFragment() }

// HTML writes the HTML document src to w, with each reference replaced as f says.
// Its charset is read from the document and kept. Base is its URL, or empty.
func HTML(w io.Writer, src []byte, base string, f Func) error {
	return rewrite(w, src, SyntaxHTML, base, f)
}

// CSS is [HTML] for a style sheet.
func CSS(w io.Writer, src []byte, base string, f Func) error {
	return rewrite(w, src, SyntaxCSS, base, f)
}

func rewrite(w io.Writer, src []byte, syntax Syntax, base string, f Func) error {
	doc, err := Scan(src, syntax, &Options{Base: base})
	if err != nil {
		return err
	}
	_, err = w.Write(doc.Rewrite(f))
	return err
}

// Rewrite returns the source with each reference replaced as f says.
func (d *Document) Rewrite(f Func) []byte {
	edits := make([]Edit, 0, len(d.Refs))
	for i := range d.Refs {
		ref := &d.Refs[i]
		url, ok := f(*ref)
		if ok && url != ref.Value {
			edits = append(edits, ref.Edit(url))
		}
	}
	edits, _ = d.source.Edits(edits)
	return Splice(d.source.Bytes, edits)
}
