package convert

import (
	"cmp"
	"io"
	"path"
	"strings"
	"time"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-message/textproto"

	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

func (p *Packed) compose(w io.Writer) error {
	// message.Writer refuses every charset but UTF-8, so the parts are written a level below it.
	parts := textproto.NewMultipartWriter(w)
	top, err := p.topHeader(parts.Boundary())
	if err != nil {
		return err
	}
	if err := textproto.WriteHeader(w, top.Header.Header); err != nil {
		return err
	}
	for _, f := range p.files {
		body, err := parts.CreatePart(p.partHeader(f).Header)
		if err != nil {
			return err
		}
		if _, err := body.Write(f.encoded()); err != nil {
			return err
		}
	}
	return parts.Close()
}

func (p *Packed) topHeader(boundary string) (h mail.Header, err error) {
	h.SetContentType("multipart/related", map[string]string{"type": p.files[0].mediaType, "boundary": boundary})
	h.Set("MIME-Version", "1.0")
	h.SetDate(time.Now())
	if subject := cmp.Or(p.options.Subject, p.title); subject != "" {
		h.SetSubject(subject)
	}
	if len(p.options.To) > 0 {
		h.SetAddressList("To", p.options.To)
	}
	domain := "relink.invalid"
	if from := p.options.From; from != nil {
		h.SetAddressList("From", []*mail.Address{from})
		domain = from.Address[strings.LastIndexByte(from.Address, '@')+1:]
	}
	if p.options.Mail {
		err = h.GenerateMessageIDWithHostname(domain)
	}
	return h, err
}

func (f *packedFile) encoding() transfer.Encoding {
	if f.charset == "" || strings.HasPrefix(f.charset, "utf-16") {
		return transfer.Base64
	}
	return transfer.QuotedPrintable
}

func (f *packedFile) encoded() []byte {
	if f.encoding() == transfer.Base64 {
		return transfer.AppendBase64Lines(nil, f.content, crlf)
	}
	return transfer.EncodeQuotedPrintable(f.content, crlf)
}

func (p *Packed) partHeader(f *packedFile) (h message.Header) {
	switch {
	case !p.options.Mail:
		// Left to itself, go-message would fold a long URL, which Chromium does not unfold.
		h.AddRaw([]byte("Content-Location: " + f.location() + crlf))
	case f != p.files[0]:
		name := path.Base(f.path)
		if f.path == "" {
			name = "image" + cmp.Or(mediatype.Extensions(f.mediaType)...)
		}
		h.SetContentDisposition("inline", map[string]string{"filename": name})
		fallthrough
	default:
		h.Set("Content-ID", "<"+f.id+">")
	}
	h.Set("Content-Transfer-Encoding", f.encoding().String())
	params := map[string]string{}
	if f.charset != "" {
		params["charset"] = f.charset
	}
	h.SetContentType(f.mediaType, params)
	return h
}
