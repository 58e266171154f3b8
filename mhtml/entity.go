package mhtml

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/emersion/go-message"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// Entity returns the part as a go-message entity, with the damage repaired that
// would stop go-message from reading it. Text is converted to UTF-8 where
// message.CharsetReader is set and knows the charset. Where it does not, the
// entity is usable and comes with an error that message.IsUnknownCharset accepts.
func (p *Part) Entity() (*message.Entity, error) {
	h := p.entityHeader()
	params := p.node.Params.All()
	if p.node.IsMultipart() && !p.IsLeaf() {
		delete(params, "boundary") // go-message then picks one that no part holds.
		return p.multipartEntity(h, params)
	}
	content, err := p.Content()
	if err != nil {
		return nil, err
	}
	mediaType := p.MediaType
	if p.node.IsMultipart() { // It could not be split.
		mediaType = "application/octet-stream"
	}
	h.SetContentType(mediaType, params)
	h.Del("Content-Transfer-Encoding")
	e, err := message.New(h, bytes.NewReader(content))
	if err == nil && params["charset"] != "" && strings.HasPrefix(mediaType, "text/") {
		params["charset"] = "utf-8"
		e.Header.SetContentType(mediaType, params)
	}
	encoding := min(p.node.Encoding, transfer.Base64) // go-message cannot write uuencode.
	if encoding != transfer.SevenBit && p.IsLeaf() {
		e.Header.Set("Content-Transfer-Encoding", encoding.String())
	}
	return e, err
}

func (p *Part) entityHeader() message.Header {
	var h message.Header
	block := &p.node.Header
	for _, f := range slices.Backward(block.Fields) { // Add puts each one first.
		value := block.Folded(f)
		if block.Is(f, "Content-Location") || block.Is(f, "Content-Base") {
			value = header.JoinFolds(value)
		}
		h.Add(string(block.Name(f)), header.Unfold(value))
	}
	return h
}

func (p *Part) multipartEntity(h message.Header, params map[string]string) (*message.Entity, error) {
	h.SetContentType(p.MediaType, params)
	var children []*message.Entity
	var unknownCharset error
	for _, child := range p.Children {
		e, err := child.Entity()
		if e == nil {
			return nil, err
		}
		children = append(children, e)
		unknownCharset = cmp.Or(unknownCharset, err)
	}
	e, err := message.NewMultipart(h, children)
	return e, cmp.Or(err, unknownCharset)
}

// FromEntity reads a go-message entity to its end and parses it. An entity holds
// decoded bodies, so the message is equal in content but not byte for byte to
// the one that the entity came from: where you have those bytes, use [Parse].
func FromEntity(e *message.Entity, opts *Options) (*Message, error) {
	// Entity.WriteTo refuses every charset but UTF-8, and panics on a malformed Content-Type.
	limits := opts.WithDefaults(0)
	draft, err := draftOf(e, &limits, 0)
	if err != nil {
		return nil, fmt.Errorf("read entity: %w", err)
	}
	data, err := draft.Bytes()
	if err != nil {
		return nil, fmt.Errorf("read entity: %w", err)
	}
	return Parse(data, opts)
}

func draftOf(e *message.Entity, limits *Options, depth int) (*Draft, error) {
	if depth > limits.MaxDepth {
		return nil, &LimitError{Limit: DepthLimit, Max: int64(limits.MaxDepth)}
	}
	children := e.MultipartReader()
	if children == nil {
		return leafDraftOf(e, limits.MaxSize)
	}
	d := &Draft{Header: e.Header}
	for {
		child, err := children.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a cut-off message.
			d.Encoded = len(d.Parts) == 0
			return d, nil
		}
		if child == nil { // With an entity, the error is only about its charset or encoding.
			return nil, err
		}
		part, err := draftOf(child, limits, depth+1)
		if err != nil {
			return nil, err
		}
		d.Parts = append(d.Parts, part)
	}
}

func leafDraftOf(e *message.Entity, maxSize int64) (*Draft, error) {
	body, err := io.ReadAll(io.LimitReader(e.Body, maxSize+1))
	if err != nil {
		return nil, err
	}
	d := &Draft{Header: e.Header.Copy(), Body: body}
	// An entity does not say what it decoded, but a new one with its header fails in the same way.
	_, notDecoded := message.New(e.Header, strings.NewReader(""))
	mediaType, params, err := e.Header.ContentType()
	namesCharset := err == nil && params["charset"] != "" && strings.HasPrefix(mediaType, "text/")
	if namesCharset && !message.IsUnknownCharset(notDecoded) {
		params["charset"] = "utf-8"
		d.Header.SetContentType(mediaType, params)
	}
	d.Encoded = message.IsUnknownEncoding(notDecoded) || !e.Header.Has("Content-Transfer-Encoding")
	return d, nil
}
