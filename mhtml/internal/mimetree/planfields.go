package mimetree

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-message/textproto"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

type fieldAction uint8

const (
	setField fieldAction = iota
	addField
	removeField
)

// fieldChange is a change to the fields of one name. Its value may hold folds, with CRLF.
type fieldChange struct {
	action      fieldAction
	name, value string
}

// SetField gives the part one field of a name, with a value that is already encoded.
func (pl *Plan) SetField(p *Part, name, value string) error {
	return pl.changeField(p, fieldChange{setField, name, value})
}

// AddField adds a field, and keeps those of its name.
func (pl *Plan) AddField(p *Part, name, value string) error {
	return pl.changeField(p, fieldChange{addField, name, value})
}

// RemoveField removes every field of a name.
func (pl *Plan) RemoveField(p *Part, name string) error {
	return pl.changeField(p, fieldChange{removeField, name, ""})
}

func (pl *Plan) changeField(p *Part, f fieldChange) error {
	if err := p.checkStructure(f); err != nil {
		return err
	}
	var err error
	f.value, err = fold(f.name, f.value)
	if err != nil {
		return err
	}
	c, err := pl.edit(p)
	if err == nil {
		c.addFieldChange(f)
	}
	return err
}

// checkStructure refuses a change after which the body, which stays, would be read another way.
func (p *Part) checkStructure(f fieldChange) error {
	if strings.EqualFold(f.name, "Content-Transfer-Encoding") {
		return errors.New("the Content-Transfer-Encoding follows the body, and cannot be changed by itself")
	}
	if !strings.EqualFold(f.name, "Content-Type") {
		return nil
	}
	mediaType, params, _ := header.ParseParams(f.value)
	becomesMultipart := strings.HasPrefix(mediaType, "multipart/")
	if becomesMultipart != p.IsMultipart() || becomesMultipart && params.Get("boundary") != p.boundary {
		return errors.New("a new Content-Type cannot add, change or remove a boundary")
	}
	return nil
}

// fold checks a field, and breaks its value into lines.
func fold(name, value string) (string, error) {
	if nameEnd, _ := header.SplitField([]byte(name + ":")); nameEnd == 0 || nameEnd < len(name) {
		return "", fmt.Errorf("%q is no header name", name)
	}
	if strings.ContainsAny(value, "\r\n\x00") {
		return "", fmt.Errorf("the value of %s holds a line break or NUL", name)
	}
	const usualLine = 78 // RFC 5322 section 2.1.1
	if len(name)+len(": ")+len(value) <= usualLine {
		return value, nil
	}
	var h textproto.Header
	h.Add(name, value)
	line, err := h.Raw(name)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(line[len(name)+len(":"):])), nil
}

func (c *change) setField(name, value string) { c.addFieldChange(fieldChange{setField, name, value}) }

func (c *change) addFieldChange(f fieldChange) {
	if f.action != addField { // It overrules the earlier changes to its name.
		c.fields = slices.DeleteFunc(c.fields, func(earlier fieldChange) bool { return strings.EqualFold(earlier.name, f.name) })
	}
	c.fields = append(c.fields, f)
}

// changedHeader returns the part's fields with the changes made, without the blank line after them.
// New fields go before the first Content- one.
func (p *Part) changedHeader(changes []fieldChange) []byte {
	h := &p.Header
	eol := p.LineEnd()
	firstContent := slices.IndexFunc(h.Fields, func(f header.Field) bool { return header.IsContentField(h.Name(f)) })
	out := make([]byte, 0, h.End-p.start+128)
	if len(h.Fields) == 0 {
		out = append(out, p.data[p.start:h.End]...)
		return p.appendNewFields(out, changes)
	}
	out = append(out, p.data[p.start:h.Fields[0].Start]...)
	mustIndent := h.Unindented && slices.ContainsFunc(changes, func(c fieldChange) bool { return c.action == removeField })
	for i, f := range h.Fields {
		if i == max(firstContent, 0) {
			out = p.appendNewFields(out, changes)
		}
		overruling := slices.IndexFunc(changes, func(c fieldChange) bool { return c.action != addField && h.Is(f, c.name) })
		if overruling < 0 && mustIndent {
			out = append(out, indented(h.Lines(i))...)
			continue
		}
		if overruling < 0 {
			out = append(out, h.Lines(i)...)
			continue
		}
		change := changes[overruling]
		if first, _ := h.Find(change.name); change.action == setField && first == f {
			out = append(out, p.data[f.Start:f.Value]...)
			out = appendValue(out, change.value, eol)
			out = append(out, h.Lines(i)[f.End-f.Start:]...)
		}
	}
	return out
}

func (p *Part) appendNewFields(out []byte, changes []fieldChange) []byte {
	eol := p.LineEnd()
	for _, c := range changes {
		_, exists := p.Header.Find(c.name)
		if c.action == addField || c.action == setField && !exists {
			out = append(out, c.name+":"...)
			out = appendValue(out, c.value, eol)
			out = append(out, eol...)
		}
	}
	return out
}

func appendValue(out []byte, value, eol string) []byte {
	out = append(out, ' ')
	return append(out, strings.ReplaceAll(value, crlf, eol)...)
}

// sortFields divides a header block into the fields about the message and those
// about its content, for a message that gets new content. Content-Length is in
// neither, as it will not fit. MIME-Version is added if it is missing.
func sortFields(h *header.Block, eol string) (ofMessage, ofContent []byte) {
	for i, f := range h.Fields {
		lines := withFinalLineEnd(indented(h.Lines(i)), eol)
		switch {
		case h.Is(f, "Content-Length"):
		case header.IsContentField(h.Name(f)):
			ofContent = append(ofContent, lines...)
		default:
			ofMessage = append(ofMessage, lines...)
		}
	}
	if _, ok := h.Find("MIME-Version"); !ok {
		ofMessage = append(ofMessage, "MIME-Version: 1.0"+eol...)
	}
	return ofMessage, ofContent
}

// indented repairs the continuation lines of a field that have no indent. They
// count as headers only by the fields after them, which may be moved or removed.
func indented(field []byte) []byte {
	var out []byte
	for line := range bytes.Lines(field) {
		if len(out) > 0 && line[0] != ' ' && line[0] != '\t' {
			out = append(out, ' ')
		}
		out = append(out, line...)
	}
	return out
}

// withFinalLineEnd ends the last line of text, which the end of the input may have cut off.
func withFinalLineEnd(text []byte, eol string) []byte {
	if len(text) == 0 || bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return slices.Concat(text, []byte(eol))
}
