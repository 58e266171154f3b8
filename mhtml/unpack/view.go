package unpack

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml"
)

// replacements says what stands for some parts of a message. A nil draft hides its part.
type replacements map[*mhtml.Part]*mhtml.Draft

// view returns the message with the replacements made, and with defects added to some parts.
func (r replacements) view(msg *mhtml.Message, defects map[*mhtml.Part][]mhtml.DefectKind) (*mhtml.Message, error) {
	var substitutions []mhtml.Substitution
	for _, p := range msg.Parts() {
		d, isReplaced := r[p]
		s := mhtml.Substitution{Part: p, Hide: isReplaced && d == nil, Defects: defects[p]}
		if d != nil {
			var err error
			s.Entity, err = d.Bytes()
			if err != nil {
				return nil, err
			}
		}
		if isReplaced || len(s.Defects) > 0 {
			substitutions = append(substitutions, s)
		}
	}
	return msg.Substitute(substitutions...)
}

// apply returns the bytes of a message with the replacements made. Data is what it was parsed from.
func (r replacements) apply(msg *mhtml.Message, data []byte) ([]byte, error) {
	if len(r) == 0 {
		return data, nil
	}
	view, err := r.view(msg, nil)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err = view.WriteTo(&out)
	return out.Bytes(), err
}

// refill returns a part with the same fields about its content, and with a new body.
func refill(p *mhtml.Part, content []byte) *mhtml.Draft {
	var fields []field
	for name, value := range p.RawHeaders() {
		if strings.HasPrefix(strings.ToLower(name), "content-") {
			fields = append(fields, field{text: []byte(name + ": " + value)})
		}
	}
	d := &mhtml.Draft{Body: content}
	for _, f := range slices.Backward(fields) { // Each new field goes on top.
		d.Header.AddRaw(f.appendTo(nil))
	}
	d.Header.Del("Content-Length")
	d.Header.Set("Content-Transfer-Encoding", "base64")
	return d
}
