package main

import (
	"bytes"
	"cmp"
	"html"
	"log"
	"net/http"
	"slices"
	"strconv"
	"strings"

	netmail "github.com/emersion/go-message/mail"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/render"
)

// reply returns an answer that quotes the message, with its pictures.
func (m *mail) reply(text string) (*mhtml.Draft, error) {
	var pictures []*mhtml.Draft
	var copyErr error
	quote, err := render.HTML(m.message, &render.Options{Fragment: true, FileURL: func(f render.File) string {
		var picture bytes.Buffer
		if _, err := f.Content.WriteTo(&picture); err != nil {
			copyErr = err
		}
		id := "quoted-" + strconv.Itoa(len(pictures)+1) + "@webmail.invalid"
		pictures = append(pictures, mhtml.NewInline(f.MediaType, id, picture.Bytes()))
		return mhtml.CIDURL(id)
	}})
	if err := cmp.Or(err, copyErr); err != nil {
		return nil, err
	}
	body := `<p style="white-space:pre-wrap">` + html.EscapeString(text) + "</p><p>" + html.EscapeString(m.From.String()) +
		` wrote:</p><blockquote type="cite">` + string(quote.Bytes()) + "</blockquote>"
	plain, err := content.TextOfHTML([]byte(body))
	if err != nil {
		return nil, err
	}
	related := mhtml.NewMultipart("related", slices.Insert(pictures, 0, mhtml.NewText("text/html", body))...)
	draft := mhtml.NewMultipart("alternative", mhtml.NewText("text/plain", plain), related)
	header := netmail.Header{Header: draft.Header}
	m.address(&header)
	draft.Header = header.Header
	return draft, nil
}

// address fills in the fields that make a message a reply (RFC 5322 section 3.6.4).
func (m *mail) address(header *netmail.Header) {
	recipients := m.ReplyTo
	if len(recipients) == 0 {
		recipients = m.From
	}
	var to []*netmail.Address
	for _, a := range recipients {
		to = append(to, &netmail.Address{Name: a.Name, Address: a.Address})
	}
	header.SetAddressList("To", to)
	header.SetSubject("Re: " + strings.TrimPrefix(m.Subject, "Re: "))
	if m.MessageID != "" {
		header.SetMsgIDList("In-Reply-To", []string{m.MessageID})
		header.SetMsgIDList("References", append(slices.Clone(m.References), m.MessageID))
	}
}

// serveReply answers with the draft as a file. A real program would send it.
func (m *mail) serveReply(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
	draft, err := m.reply(r.PostFormValue("text"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "message/rfc822")
	w.Header().Set("Content-Disposition", "attachment; filename=reply.eml")
	if _, err := draft.WriteTo(w); err != nil {
		log.Print(err)
	}
}
