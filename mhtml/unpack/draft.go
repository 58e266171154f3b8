package unpack

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

// newText returns a body of UTF-8 text.
func (j *job) newText(mediaType string, text []byte) (*mhtml.Draft, error) {
	d := mhtml.NewText(mediaType, "")
	d.Body = text
	return d, j.budget.Spend(int64(len(text)))
}

// textLike returns a body that is to be read as a text part is.
func textLike(p *mhtml.Part, text []byte) *mhtml.Draft {
	params := map[string]string{}
	for _, name := range []string{"charset", "format", "delsp"} {
		if value := p.Param(name); value != "" {
			params[name] = value
		}
	}
	d := &mhtml.Draft{Body: text}
	d.Header.SetContentType(p.MediaType, params)
	return d
}

// rawEntity returns a part that is MIME already, and whose body must stay as it is.
func (j *job) rawEntity(entity []byte) (*mhtml.Draft, error) {
	block, fits := header.Read(entity, 0, j.options.MaxHeader, nil)
	if !fits {
		return nil, &mhtml.LimitError{Limit: mhtml.HeaderLimit, Max: int64(j.options.MaxHeader)}
	}
	d := &mhtml.Draft{Body: entity[block.Body:], Encoded: true}
	for _, f := range slices.Backward(block.Fields) { // Each new field goes on top.
		d.Header.AddRaw(field{text: entity[f.Start:f.End]}.appendTo(nil))
	}
	return d, j.budget.Spend(int64(len(entity)))
}

// join returns parts as one: a multipart of a subtype, or the only part, or nil for none. It skips those that are nil.
func join(subtype string, parts ...*mhtml.Draft) *mhtml.Draft {
	var present []*mhtml.Draft
	for _, part := range parts {
		if part != nil {
			present = append(present, part)
		}
	}
	switch len(present) {
	case 0:
		return nil
	case 1:
		return present[0]
	}
	return mhtml.NewMultipart(subtype, present...)
}

// encodeText returns one line of text as a header's value. Unlike mime.WordEncoder it also encodes
// ASCII that looks like an encoded word or that is too long to fold, so that it reads the same again.
func encodeText(text string) string {
	const longestPlain = 900
	const bytesPerWord = 39 // With the name "Thread-Topic", a word then fits in 78 columns.
	if len(text) <= longestPlain && ascii.Valid(text) && !strings.Contains(text, "=?") {
		return text
	}
	var words []string
	for text != "" {
		end := min(bytesPerWord, len(text))
		for end > 1 && end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(text[:end]))+"?=")
		text = text[end:]
	}
	return strings.Join(words, " ")
}

// oneLine makes text fit for a header, by turning each control character into a space.
func oneLine(text string) string {
	return strings.TrimSpace(strings.Map(spaceForControl, text))
}

func spaceForControl(r rune) rune {
	if r < ' ' || r == '\x7f' {
		return ' '
	}
	return r
}
