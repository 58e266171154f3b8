package convert

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/emersion/go-message/mail"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/mediatype"
)

func (p *packer) draft() (*mhtml.Draft, error) {
	build := p.archiveDraft
	if p.Mail {
		build = p.mailDraft
	}
	top, err := build()
	if err != nil {
		return nil, err
	}
	header := mail.Header{Header: top.Header}
	err = p.setHeaders(&header)
	top.Header = header.Header
	return top, err
}

func (p *packer) archiveDraft() (*mhtml.Draft, error) {
	parts := make([]*mhtml.Draft, len(p.parts))
	for i, f := range p.parts {
		parts[i] = newExactPart(f.mediaType, f.charset, f.content)
		parts[i].SetLocation(f.location())
	}
	return mhtml.NewMultipart("related", parts...), nil
}

func (p *packer) mailDraft() (*mhtml.Draft, error) {
	page := p.parts[0]
	text, err := content.TextOfHTML(page.content)
	if err != nil {
		return nil, err
	}
	rich := mhtml.NewText(page.mediaType, string(page.content))
	if len(p.parts) > 1 {
		rich.Header.Set("Content-ID", "<"+page.id+">")
		rich = mhtml.NewMultipart("related", rich)
	}
	for _, f := range p.parts[1:] {
		part := newExactPart(f.mediaType, f.charset, f.content)
		part.Header.Set("Content-ID", "<"+f.id+">")
		part.Header.SetContentDisposition("inline", map[string]string{"filename": f.filename()})
		rich.Parts = append(rich.Parts, part)
	}
	return mhtml.NewMultipart("alternative", mhtml.NewText("text/plain", text), rich), nil
}

func (f *packedFile) filename() string {
	if f.path == "" {
		return "image" + cmp.Or(mediatype.Extensions(f.mediaType)...)
	}
	return path.Base(f.path)
}

func (p *packer) setHeaders(h *mail.Header) error {
	h.Set("MIME-Version", "1.0")
	h.SetDate(time.Now())
	subject := cmp.Or(p.Subject, p.title)
	if subject != "" {
		h.SetSubject(subject)
	}
	if len(p.To) > 0 {
		h.SetAddressList("To", p.To)
	}
	domain := madeUpDomain
	if p.From != nil {
		h.SetAddressList("From", []*mail.Address{p.From})
		domain = p.From.Address[strings.LastIndexByte(p.From.Address, '@')+1:]
	}
	if !p.Mail {
		return nil
	}
	return h.GenerateMessageIDWithHostname(domain)
}
