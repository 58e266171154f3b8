package mhtml

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Entity returns the part as a go-message entity, with the damage repaired that
// would stop go-message from reading it. Text is converted to UTF-8 where
// message.CharsetReader is set and knows the charset. The error is then nil, and
// otherwise one that message.IsUnknownCharset accepts, beside a usable entity.
func (p *Part) Entity() (*message.Entity, error) {
	var h message.Header
	for _, f := range slices.Backward(p.header.Fields) {
		value := p.header.Folded(f)
		if p.header.Is(f, "Content-Location") || p.header.Is(f, "Content-Base") {
			value = header.JoinFolds(value)
		}
		h.Add(string(p.header.Name(f)), header.Unfold(value))
	}
	params := p.params.All()
	if p.isMultipart() && !p.IsLeaf() {
		delete(params, "boundary") // go-message then picks one that no part holds.
		return p.multipartEntity(h, params)
	}
	mediaType := p.MediaType
	if p.isMultipart() {
		mediaType = "application/octet-stream"
	}
	h.SetContentType(mediaType, params)
	h.Del("Content-Transfer-Encoding")
	e, err := message.New(h, bytes.NewReader(p.Body()))
	if err == nil && params["charset"] != "" && strings.HasPrefix(mediaType, "text/") {
		params["charset"] = "utf-8"
		e.Header.SetContentType(mediaType, params)
	}
	if encoding := min(p.encoding, transfer.Base64); encoding != transfer.SevenBit && p.IsLeaf() {
		e.Header.Set("Content-Transfer-Encoding", encoding.String())
	}
	return e, err
}

func (p *Part) multipartEntity(h message.Header, params map[string]string) (*message.Entity, error) {
	h.SetContentType(p.MediaType, params)
	children := make([]*message.Entity, len(p.Children))
	var unknownCharset error
	for i, child := range p.Children {
		var err error
		if children[i], err = child.Entity(); err != nil {
			unknownCharset = err
		}
	}
	e, err := message.NewMultipart(h, children)
	return e, cmp.Or(err, unknownCharset)
}

// FromEntity reads a go-message entity to its end and parses it. An entity holds
// decoded bodies, so the message is equal in content but not byte for byte to
// the one that the entity came from: where you have those bytes, use [Parse].
func FromEntity(e *message.Entity, opts *Options) (*Message, error) {
	var out bytes.Buffer
	createTop := func(h textproto.Header) (io.Writer, error) { return &out, textproto.WriteHeader(&out, h) }
	limits := opts.withDefaults(0)
	if err := writeEntity(e, createTop, &limits, 0); err != nil {
		return nil, fmt.Errorf("read entity: %w", err)
	}
	return Parse(out.Bytes(), opts)
}

// writeEntity stands in for Entity.WriteTo, which refuses every charset but
// UTF-8 and panics on a malformed Content-Type.
func writeEntity(e *message.Entity, create func(textproto.Header) (io.Writer, error), limits *Options, depth int) error {
	if depth > limits.MaxDepth {
		return &LimitError{Limit: DepthLimit, Max: int64(limits.MaxDepth)}
	}
	h := e.Header.Copy()
	mediaType, list, _ := header.ParseParams(h.Get("Content-Type"))
	params := list.All()
	children := e.MultipartReader()
	if children == nil {
		return writeLeafEntity(e, h, mediaType, params, create, limits.MaxSize)
	}
	var body bytes.Buffer
	parts := textproto.NewMultipartWriter(&body)
	for {
		child, err := children.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a cut-off message.
			break
		}
		if child == nil {
			return err
		}
		if err := writeEntity(child, parts.CreatePart, limits, depth+1); err != nil {
			return err
		}
	}
	params["boundary"] = parts.Boundary()
	h.SetContentType(mediaType, params)
	if err := parts.Close(); err != nil {
		return err
	}
	return writePart(create, h, body.Bytes())
}

func writeLeafEntity(e *message.Entity, h message.Header, mediaType string, params map[string]string,
	create func(textproto.Header) (io.Writer, error), maxSize int64,
) error {
	body, err := io.ReadAll(io.LimitReader(e.Body, maxSize+1))
	if err != nil {
		return err
	}
	// An entity does not say what it decoded, but a new one with its header fails in the same way.
	_, undecoded := message.New(h, strings.NewReader(""))
	if _, known, err := h.ContentType(); err == nil && known["charset"] != "" && strings.HasPrefix(mediaType, "text/") &&
		!message.IsUnknownCharset(undecoded) {
		params["charset"] = "utf-8"
		h.SetContentType(mediaType, params)
	}
	if !message.IsUnknownEncoding(undecoded) {
		switch encoding, _ := transfer.Parse(h.Get("Content-Transfer-Encoding")); encoding {
		case transfer.Base64:
			body = transfer.AppendBase64Lines(nil, body, "\r\n")
		case transfer.QuotedPrintable:
			body = transfer.EncodeQuotedPrintable(body, "\r\n")
		default:
		}
	}
	return writePart(create, h, body)
}

func writePart(create func(textproto.Header) (io.Writer, error), h message.Header, body []byte) error {
	w, err := create(h.Header)
	if err == nil {
		_, err = w.Write(body)
	}
	return err
}
