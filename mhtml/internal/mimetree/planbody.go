package mimetree

import (
	"bytes"
	"crypto/md5" //nolint:gosec // RFC 1864 prescribes it.
	"encoding/base64"
	"errors"
	"strings"

	"github.com/relink/relink/internal/splice"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

var errBodyChanged = errors.New("its body has been changed already")

// EditBody makes ordered edits to the content of a leaf, which [Part.Decode] returned.
// Lines that no edit touches stay as they are encoded.
func (pl *Plan) EditBody(p *Part, body *transfer.Body, edits []splice.Edit) error {
	c, err := pl.edit(p)
	if err != nil {
		return err
	}
	if c.body != nil {
		return errBodyChanged
	}
	c.editBody(p, body, edits)
	return nil
}

func (c *change) editBody(p *Part, body *transfer.Body, edits []splice.Edit) {
	patches, fits := body.Edit(edits, p.LineEnd())
	for _, patch := range patches {
		if p.addsDelimiter(patch.Lines, p.localBody()[patch.Start:patch.End]) {
			fits = false
		}
	}
	c.body = patches
	if !fits {
		c.encodeBody(p, splice.Apply(body.Content, edits), transfer.QuotedPrintable)
	}
	if _, ok := p.Header.Find("Content-MD5"); ok {
		c.setField("Content-MD5", contentMD5(p, body.Content, splice.Apply(body.Content, edits)))
	}
}

// SetBody gives a leaf new content, in its own encoding if that can carry it.
func (pl *Plan) SetBody(p *Part, content []byte) error {
	if p.IsMultipart() || p.IsMessage() {
		return errors.New("it holds other parts, so replace it whole")
	}
	old := p.Encoding.Decode(nil, p.localBody()).Content
	if IsClearSigned(old) || strings.HasSuffix(p.MediaType, "pkcs7-mime") {
		return ErrSigned
	}
	c, err := pl.edit(p)
	if err != nil {
		return err
	}
	if c.body != nil {
		return errBodyChanged
	}
	c.encodeBody(p, content, p.encodingFor(content))
	if _, ok := p.Header.Find("Content-MD5"); ok {
		c.setField("Content-MD5", contentMD5(p, old, content))
	}
	return nil
}

// IsClearSigned reports whether text holds an inline PGP signature (RFC 9580 section 7).
func IsClearSigned(text []byte) bool {
	return bytes.Contains(text, []byte("BEGIN PGP SIGNED MESSAGE-----")) && bytes.Contains(text, []byte("BEGIN PGP SIGNATURE-----"))
}

func (p *Part) encodingFor(content []byte) transfer.Encoding {
	switch {
	case p.Encoding == transfer.Base64 || !strings.HasPrefix(p.MediaType, "text/"):
		return transfer.Base64
	case p.Encoding.IsIdentity() && p.Encoding.CanCarry(content) && !p.addsDelimiter(content, nil):
		return p.Encoding
	}
	return transfer.QuotedPrintable
}

// encodeBody replaces the whole body.
func (c *change) encodeBody(p *Part, content []byte, encoding transfer.Encoding) {
	if encoding != p.Encoding {
		c.setField("Content-Transfer-Encoding", encoding.String())
	}
	whole := splice.Span{End: p.EncodedSize()}
	c.body = []transfer.Patch{{Span: whole, Lines: encoding.Encode(content, p.LineEnd())}}
}

// contentMD5 is RFC 1864, which hashes text with CRLF line ends. Where the sender
// hashed the bytes as they are, so does the new sum.
func contentMD5(p *Part, before, after []byte) string {
	isLines := p.Encoding != transfer.Base64 && p.Encoding != transfer.Binary
	if isLines && md5Sum(before) != p.Header.Get("Content-MD5") {
		after = WithLineEnds(after, crlf)
	}
	return md5Sum(after)
}

func md5Sum(content []byte) string {
	digest := md5.Sum(content) //nolint:gosec // See the import.
	return base64.StdEncoding.EncodeToString(digest[:])
}
