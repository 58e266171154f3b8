package unpack_test

import (
	"slices"
	"strings"
	"testing"

	"howett.net/plist"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
	"github.com/relink/relink/mhtml/unpack/internal/fixture"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

func parse[Data string | []byte](tb Fataler, data Data) *mhtml.Message {
	tb.Helper()
	msg, err := unpack.Parse([]byte(data), nil)
	Must(tb, err)
	return msg
}

// outline describes a tree, as in "mixed(text/plain plan.pdf)". A file goes by its name.
func outline(p *mhtml.Part) string {
	if p.IsLeaf() && p.Filename() != "" {
		return p.Filename()
	}
	if p.IsLeaf() {
		return p.MediaType
	}
	var children []string
	for _, child := range p.Children {
		children = append(children, outline(child))
	}
	_, subtype, _ := strings.Cut(p.MediaType, "/")
	return subtype + "(" + strings.Join(children, " ") + ")"
}

// find returns the first leaf with a file name or a media type.
func find(tb Fataler, msg *mhtml.Message, name string) *mhtml.Part {
	tb.Helper()
	i := slices.IndexFunc(msg.Parts(), func(p *mhtml.Part) bool { return p.IsLeaf() && (p.Filename() == name || p.MediaType == name) })
	if i < 0 {
		tb.Fatalf("no %s in %s", name, outline(msg.Top()))
	}
	return msg.Parts()[i]
}

func body(tb Fataler, msg *mhtml.Message, name string) string {
	tb.Helper()
	return string(find(tb, msg, name).Body())
}

func hasDefect(msg *mhtml.Message, kind mhtml.DefectKind) bool {
	return slices.ContainsFunc(msg.Defects(), func(d mhtml.Defect) bool { return d.Kind == kind })
}

func expect[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// outlookFormats are the two ways to save one Outlook message.
var outlookFormats = map[string]func(*mapi.Message) []byte{"msg": fixture.MSG, "tnef": fixture.TNEF}

// letter has HTML within RTF, a picture, a file and an attached message.
func letter() *mapi.Message {
	m := fixture.Message(
		fixture.Text(mapi.Subject, "Garden notes"),
		fixture.Text(mapi.SenderName, "Sender"),
		fixture.Text(mapi.SenderEmailAddress, "sender@example.org"),
		fixture.Text(mapi.Body, "The rakes are in the shed."),
		fixture.RTF(`{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fcharset204 Arial;}}{\*\htmltag <img src="cid:Rake%201@x">}`+
			`\htmlrtf {\b x}\htmlrtf0 The rakes are in the shed.}`),
	)
	m.Recipients = []mapi.Properties{{fixture.Text(mapi.SMTPAddress, "reader@example.org")}}
	m.Attachments = []*mapi.Attachment{
		fixture.File("rake.png", PNG(2, 2), fixture.Text(mapi.AttachContentID, "rake 1@x")),
		fixture.File("plan.pdf", []byte("%PDF-1.4 plan")),
		{Message: fixture.Message(fixture.Text(mapi.Subject, "Earlier"), fixture.Text(mapi.Body, "Where are they?"))},
	}
	return m
}

const letterOutline = "mixed(alternative(text/plain related(text/html rake.png)) plan.pdf rfc822(text/plain))"

// framedPage has a picture that it shares with a frame, and a frame that was redirected.
func framedPage(tb testing.TB, format int) []byte {
	tb.Helper()
	logo := fixture.Resource("https://example.org/logo.png", "image/png", string(PNG(3, 3)))
	page := fixture.Archive(
		fixture.Resource("https://example.org/#top", "text/html",
			"<title>Rakes &amp;\n hoes</title><img src=logo.png><iframe src=same.html></iframe><iframe src=old.html></iframe>"),
		[]any{logo},
		fixture.Archive(fixture.Resource("https://example.org/same.html", "text/html", "same<img src=logo.png>"), []any{logo}),
		fixture.Archive(fixture.Resource("https://example.net/new/", "text/html", "moved<img src=hoe.png>"),
			[]any{fixture.Resource("https://example.net/new/hoe.png", "image/png", string(PNG(4, 4)))}),
	)
	data, err := plist.Marshal(page, format)
	Must(tb, err)
	return data
}
