package mhtml

import (
	"fmt"
	"mime"
	"net/mail"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/mimetree"
)

// SetHeader leaves p with one header of a name. The value is one line of UTF-8
// in the header's own syntax, and what is not ASCII is encoded as that header requires.
func (e *Editor) SetHeader(p *Part, name, value string) {
	e.change(p, func(node *mimetree.Part) error {
		encoded, err := encodeHeader(name, value)
		if err != nil {
			return err
		}
		return e.plan.SetField(node, name, encoded)
	})
}

// AddHeader is [Editor.SetHeader], but keeps the other headers of the name.
func (e *Editor) AddHeader(p *Part, name, value string) {
	e.change(p, func(node *mimetree.Part) error {
		encoded, err := encodeHeader(name, value)
		if err != nil {
			return err
		}
		return e.plan.AddField(node, name, encoded)
	})
}

// RemoveHeader removes every header of a name from p.
func (e *Editor) RemoveHeader(p *Part, name string) {
	e.change(p, func(node *mimetree.Part) error { return e.plan.RemoveField(node, name) })
}

func encodeHeader(name, value string) (string, error) {
	if ascii.Valid(value) {
		return value, nil
	}
	switch strings.TrimPrefix(strings.ToLower(name), "resent-") {
	case "from", "sender", "to", "cc", "bcc", "reply-to":
		return encodeAddresses(name, value)
	case "content-type", "content-disposition":
		main, params, err := mime.ParseMediaType(value)
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		return mime.FormatMediaType(main, params), nil
	case "content-location", "content-base":
		return uri.Escape(value, uri.InHeader), nil
	}
	return mime.QEncoding.Encode("utf-8", value), nil
}

func encodeAddresses(name, value string) (string, error) {
	addresses, err := mail.ParseAddressList(value)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	encoded := make([]string, len(addresses))
	for i, address := range addresses {
		encoded[i] = address.String()
	}
	return strings.Join(encoded, ", "), nil
}
