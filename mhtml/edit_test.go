package mhtml_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func applied(t Fataler, e *mhtml.Editor) []byte {
	t.Helper()
	out, err := e.Apply(context.Background())
	Must(t, err)
	return out.Bytes()
}

func TestHeaderEditsKeepEveryOtherByte(t *testing.T) {
	m := parse(t, "X-A: 1\nsubject:  old\n\tfolded\nX-A: 2\nX-Keep:\tas  is\nContent-Type: text/plain\nSubject: again\n\nbody", nil)
	e := m.Edit()
	e.SetHeader(m.Top(), "Subject", "Grüße")
	e.RemoveHeader(m.Top(), "x-a")
	e.AddHeader(m.Top(), "Cc", `"Müller, Hans" <hans@example.org>`)
	const want = "subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\nX-Keep:\tas  is\nCc: =?utf-8?b?TcO8bGxlciwgSGFucw==?= <hans@example.org>\nContent-Type: text/plain\n\nbody"
	if got := applied(t, e); string(got) != want {
		t.Errorf("got %q", got)
	}
}

func TestRemovingAHeaderKeepsAnUnindentedLineOutOfTheBody(t *testing.T) {
	m := parse(t, "X-Note: one\ntwo\nSubject: s\n\nbody", nil)
	e := m.Edit()
	e.RemoveHeader(m.Top(), "Subject")
	if got := applied(t, e); string(got) != "X-Note: one\n two\n\nbody" {
		t.Errorf("got %q", got)
	}
}

func TestLongHeaderIsFolded(t *testing.T) {
	value := strings.TrimSpace(strings.Repeat("<0123456789@example.org> ", 100))
	m := parse(t, "Subject: s\n\nbody", nil)
	e := m.Edit()
	e.SetHeader(m.Top(), "References", value)
	out := applied(t, e)
	longest := slices.MaxFunc(strings.Split(string(out), "\n"), func(a, b string) int { return len(a) - len(b) })
	if got := parse(t, out, nil).Top().Header("References"); got != value || len(longest) > 78 || bytes.Contains(out, []byte("\r")) {
		t.Errorf("got %q", out)
	}
}

func TestEditsThatAreRefused(t *testing.T) {
	signed := Multipart("signed", Part("text/plain", "signed"), Part("application/pgp-signature", "x"))
	clearSigned := Part("text/plain", "-----BEGIN PGP SIGNED MESSAGE-----\r\n\r\nx\r\n-----BEGIN PGP SIGNATURE-----")
	data := Multipart("mixed", signed, clearSigned, Multipart("related", Part("text/html", "x")))
	m := parse(t, data, nil)
	text := mhtml.NewText("text/plain", "new")
	itself := &mhtml.Draft{Body: []byte(data)}
	itself.Header.Set("Content-Type", "message/rfc822")
	for name, c := range map[string]struct {
		edit func(*mhtml.Editor)
		want string
	}{
		"signed header":    {func(e *mhtml.Editor) { e.SetHeader(m.Part("1.1"), "X", "y") }, mhtml.ErrSigned.Error()},
		"signed body":      {func(e *mhtml.Editor) { e.SetBody(m.Part("1.1"), nil) }, mhtml.ErrSigned.Error()},
		"signature":        {func(e *mhtml.Editor) { e.Remove(m.Part("1.2")) }, mhtml.ErrSigned.Error()},
		"beside signature": {func(e *mhtml.Editor) { e.Append(m.Part("1"), text) }, mhtml.ErrSigned.Error()},
		"inline PGP":       {func(e *mhtml.Editor) { e.SetText(m.Part("2"), "x") }, mhtml.ErrSigned.Error()},
		"line break":       {func(e *mhtml.Editor) { e.SetHeader(m.Top(), "Subject", "a\r\nBcc: b@example.org") }, "line break"},
		"name":             {func(e *mhtml.Editor) { e.AddHeader(m.Top(), "A: b\r\nC", "d") }, "no header name"},
		"encoding":         {func(e *mhtml.Editor) { e.SetHeader(m.Part("2"), "Content-Transfer-Encoding", "base64") }, "follows the body"},
		"boundary":         {func(e *mhtml.Editor) { e.RemoveHeader(m.Top(), "Content-Type") }, "boundary"},
		"last part":        {func(e *mhtml.Editor) { e.Remove(m.Part("3.1")) }, "all its parts"},
		"top":              {func(e *mhtml.Editor) { e.Remove(m.Top()) }, "top of a message"},
		"no such part":     {func(e *mhtml.Editor) { e.Remove(m.Part("9")) }, "not one of this message"},
		"own boundary":     {func(e *mhtml.Editor) { e.Attach(itself) }, "holds a boundary"},
		"body twice":       {func(e *mhtml.Editor) { e.SetText(m.Part("3.1"), "a"); e.SetText(m.Part("3.1"), "b") }, "already"},
	} {
		e := m.Edit()
		c.edit(e)
		if _, err := e.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestApplyObeysItsContext(t *testing.T) {
	m := parse(t, "Subject: s\n\nbody", nil)
	e := m.Edit()
	e.SetText(m.Top(), "new")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Apply(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBrokenSignaturesAreReported(t *testing.T) {
	m := parse(t, "DKIM-Signature: v=1; bh=x; h=From :\r\n Subject\r\nARC-Message-Signature: i=1; h=from\r\nFrom: a@example.org\r\n\r\nbody", nil)
	for want, edit := range map[[2]int]func(*mhtml.Editor){
		{0, 0}: func(e *mhtml.Editor) { e.AddHeader(m.Top(), "X-Label", "a") },
		{1, 0}: func(e *mhtml.Editor) { e.SetHeader(m.Top(), "subject", "a") },
		{1, 1}: func(e *mhtml.Editor) { e.Attach(mhtml.NewText("text/plain", "a")) },
		{0, 1}: func(e *mhtml.Editor) { e.RemoveHeader(m.Top(), "DKIM-Signature"); e.SetText(m.Top(), "a") },
	} {
		e := m.Edit()
		edit(e)
		out, err := e.Apply(t.Context())
		Must(t, err)
		if got := [2]int{len(out.BrokenDKIM), len(out.BrokenARC)}; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestWrappingTheTopOfAMessage(t *testing.T) {
	m := parse(t, "Subject: s\nContent-Length: 17\nContent-Type: text/html\nContent-Location: http://h/\n\n<img src=\"a.gif\">", nil)
	picture := mhtml.NewInline("image/gif", "a", []byte("GIF89a\x00"))
	picture.SetLocation("http://h/a.gif")
	e := m.Edit()
	e.RewriteLinks(mhtml.ToAbsolute)
	e.Wrap(m.Top(), "related", picture)
	e.Attach(mhtml.NewAttachment("application/pdf", "ä.pdf", []byte("%PDF")))
	e.Attach(mhtml.NewAttachment("text/csv", "b.csv", []byte("a\r\nb")))
	out := parse(t, applied(t, e), nil)

	top := out.Top()
	if got := outline(top); got != "mixed(related(text/html image/gif) application/pdf text/csv)" {
		t.Fatalf("got %s", got)
	}
	if top.Header("Subject") != "s" || top.Header("MIME-Version") != "1.0" || top.Header("Content-Length") != strconv.Itoa(len(top.RawBody())) {
		t.Errorf("the headers are wrong in %q", top.Raw())
	}
	if targets(t, out) != "1.2:exact" || out.Part("2").Filename() != "ä.pdf" || string(out.Part("3").Body()) != "a\r\nb" || len(out.Defects()) > 0 {
		t.Errorf("got %s with defects %v", top.Raw(), defectKinds(out))
	}
}

func TestEncodedForwardedMessageIsEdited(t *testing.T) {
	inner := "Subject: inner\r\n" + Multipart("related", At("", "text/html", `<img src="a.png"> é`), Image("a.png", 2))
	generatedID := regexp.MustCompile(`[0-9a-f]{32}`) // It depends on the part's place.
	want := generatedID.ReplaceAll(rewritten(t, inner, mhtml.ToCID), nil)
	for _, encoding := range []string{"base64", "quoted-printable"} {
		forwarded := &mhtml.Draft{Body: []byte(inner)}
		forwarded.Header.Set("Content-Type", "message/rfc822")
		forwarded.Header.Set("Content-Transfer-Encoding", encoding)
		data, err := mhtml.NewMultipart("mixed", mhtml.NewText("text/plain", "note"), forwarded).Bytes()
		Must(t, err)
		once := rewritten(t, data, mhtml.ToCID)
		p := parse(t, once, nil).Part("2")
		if !bytes.Equal(generatedID.ReplaceAll(p.Body(), nil), want) || targets(t, parse(t, p.Body(), nil)) != "2:exact" || p.Header("Content-Transfer-Encoding") != encoding {
			t.Errorf("%s: got %q", encoding, p.Raw())
		}
		if twice := rewritten(t, once, mhtml.ToCID); !bytes.Equal(twice, once) {
			t.Errorf("%s: a second rewrite changes it", encoding)
		}
	}
}

// model is what a part must be after the edits.
type model struct {
	subtype  string // of a multipart
	content  string // of a leaf
	children []*model
}

func (m *model) String() string {
	if m.subtype == "" {
		return strconv.Quote(m.content)
	}
	return fmt.Sprint(m.subtype, m.children)
}

func modelOf(p *mhtml.Part) *model {
	if p.IsLeaf() {
		return &model{content: string(withLF(p.Body()))}
	}
	m := &model{subtype: p.MediaType}
	for _, child := range p.Children {
		m.children = append(m.children, modelOf(child))
	}
	return m
}

var drawText = rapid.SampledFrom([]string{"", "a", "é\n", "--\n-- \n", "\n\nA: b\n", "A: b", "From x\n", strings.Repeat("x", 1200), "\x00"})

func drawEditable(t *rapid.T, depth int) string {
	switch kind := rapid.IntRange(0, 6).Draw(t, "kind"); {
	case depth > 0 && kind >= 4:
		parts := make([]string, rapid.IntRange(1, 3).Draw(t, "parts"))
		for i := range parts {
			parts[i] = drawEditable(t, depth-1)
		}
		return Multipart("mixed", parts...)
	case depth > 0 && kind == 3:
		return Part("message/rfc822", "Subject: inner\r\n"+drawEditable(t, depth-1))
	case depth > 0 && kind == 2:
		return Base64("message/rfc822", []byte("Subject: inner\r\n"+drawEditable(t, depth-1)))
	case kind == 1:
		return "Content-Type: text/plain\r\n" // The line end before the delimiter is its blank line too.
	}
	return Part("text/plain", rapid.SampledFrom([]string{"", "old", "old\r\n"}).Draw(t, "old"), "Content-Length: 0")
}

// drawEdits edits p and the parts below it, and returns what must stand in its place.
func drawEdits(t *rapid.T, e *mhtml.Editor, p *mhtml.Part) *model {
	m := modelOf(p)
	text := drawText.Draw(t, "text")
	switch action := rapid.IntRange(0, 5).Draw(t, "action"); {
	case action == 0:
		e.Replace(p, mhtml.NewText("text/plain", text))
		m = &model{content: text}
	case action <= 2 && p.IsLeaf():
		e.SetText(p, text)
		m.content = text
	case p.IsMessage():
		m.children[0] = drawEdits(t, e, p.Children[0])
	case !p.IsLeaf():
		m.children = drawChildEdits(t, e, p)
	}
	if rapid.IntRange(0, 3).Draw(t, "header") == 0 {
		e.AddHeader(p, "X-Note", "n")
	}
	for range rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "wrappers") {
		e.Wrap(p, "parallel", mhtml.NewText("text/plain", text))
		m = &model{subtype: "multipart/parallel", children: []*model{m, {content: text}}}
	}
	return m
}

func drawChildEdits(t *rapid.T, e *mhtml.Editor, p *mhtml.Part) (children []*model) {
	for _, child := range p.Children {
		if rapid.IntRange(0, 3).Draw(t, "insert") == 0 {
			text := drawText.Draw(t, "inserted")
			e.InsertBefore(child, mhtml.NewText("text/plain", text))
			children = append(children, &model{content: text})
		}
		if rapid.IntRange(0, 3).Draw(t, "remove") == 0 {
			e.Remove(child)
		} else {
			children = append(children, drawEdits(t, e, child))
		}
	}
	if len(children) == 0 || rapid.Bool().Draw(t, "append") {
		e.Append(p, mhtml.NewMultipart("related", mhtml.NewText("text/plain", "last")))
		children = append(children, &model{subtype: "multipart/related", children: []*model{{content: "last"}}})
	}
	return children
}

func TestEditsGiveTheTreeThatWasAskedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := []byte("Subject: s\r\n" + drawEditable(t, 3))
		isLF := rapid.Bool().Draw(t, "LF")
		if isLF {
			data = withLF(data)
		}
		m := parse(t, data, nil)
		e := m.Edit()
		want := drawEdits(t, e, m.Top())
		out := applied(t, e)

		edited := parse(t, out, nil)
		if got := modelOf(edited.Top()); got.String() != want.String() || edited.Top().Header("Subject") != "s" {
			t.Fatalf("%s\nbecame\n%s\n got %s\nwant %s", data, out, got, want)
		}
		if kinds := defectKinds(edited); len(kinds) > 0 || isLF && bytes.Contains(out, []byte("\r")) {
			t.Fatalf("%q has the defects %q, or new line ends", out, kinds)
		}
	})
}

func TestEditingDamagedMessages(t *testing.T) {
	for _, path := range Glob(t, SamplePath("damaged/*.eml")) {
		m := parse(t, Read(t, path), nil)
		first := leaves(m)[0]
		want := contents(m)
		e := m.Edit()
		if first.Parent != nil {
			e.InsertBefore(first, mhtml.NewText("text/plain", "first"))
			e.Append(m.Top(), mhtml.NewText("text/plain", "last"))
			want = slices.Concat([]string{"first"}, want, []string{"last"})
		}
		e.Attach(mhtml.NewText("text/plain", "attached"))
		want = append(want, "attached")
		out := applied(t, e)
		// A last delimiter with nothing after it now opens an empty part.
		got := slices.DeleteFunc(contents(parse(t, out, nil)), func(content string) bool { return content == "" })
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

// FuzzAttach holds that no message, however damaged, loses or swallows a part when one is added.
func FuzzAttach(f *testing.F) {
	for _, path := range Glob(f, SamplePath("damaged/*.eml")) {
		f.Add(Read(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := mhtml.Parse(data, nil)
		// Where other text comes first, only a guess finds the headers, and it depends on their order.
		if err != nil || slices.Contains(defectKinds(m), mhtml.TextBeforeHeaders) {
			return
		}
		e := m.Edit()
		e.Attach(mhtml.NewAttachment("application/pdf", "added.pdf", []byte("added")))
		out, err := e.Apply(t.Context())
		if err != nil {
			return
		}
		edited := parse(t, out.Bytes(), nil)
		if !slices.ContainsFunc(leaves(edited), func(p *mhtml.Part) bool { return p.Filename() == "added.pdf" && string(p.Body()) == "added" }) {
			t.Fatalf("the file is lost in %q", out.Bytes())
		}
		all := strings.Join(contents(edited), "")
		for i, content := range contents(m) {
			isUnsplit := strings.HasPrefix(leaves(m)[i].MediaType, "multipart/") // Its last line may become a delimiter.
			if !isUnsplit && !strings.Contains(all, strings.TrimSpace(content)) {
				t.Fatalf("%q is lost in %q", content, out.Bytes())
			}
		}
	})
}

func TestPolicyCannotChangeTheLinks(t *testing.T) {
	m := parse(t, At("", "text/html", `<a href="a">x</a>`), nil)
	before := *links(t, m)[0].Ref
	vandal := func(l *mhtml.Link) (string, bool) {
		l.URL = "http://elsewhere.example/"
		l.Span.End = 0
		return "", false
	}
	out, err := m.Rewrite(mhtml.Compose(vandal, mhtml.ToCID))
	Must(t, err)
	if *links(t, m)[0].Ref != before || !bytes.HasSuffix(out.Bytes(), []byte(`<a href="http://example.org/a">x</a>`)) {
		t.Errorf("got %s and the link %+v", out.Bytes(), links(t, m)[0].Ref)
	}
}
