package mhtml_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func TestPartIsFoundByItsSection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := parse(t, drawEditable(t, 4), nil)
		for _, p := range m.Parts() {
			if got := m.Part(p.Section()); got != p {
				t.Fatalf("section %s of %s leads elsewhere", p.Section(), outline(m.Top()))
			}
		}
		for _, section := range []string{"", "0", "01", "4", "1.", "1..1", "-1", "HEADER", "1.MIME", "TEXT.1"} {
			if m.Part(section) != nil {
				t.Fatalf("%q names a part of %s", section, outline(m.Top()))
			}
		}
	})
}

func TestOpenReadsTheContent(t *testing.T) {
	content := PNG(300, 300)
	p := parse(t, Base64("image/png", content), nil).Top()
	r, err := p.Open()
	Must(t, err)
	_, err = r.Seek(200_000, io.SeekStart)
	Must(t, err)
	rest, err := io.ReadAll(r)
	Must(t, err)
	if !bytes.Equal(rest, content[200_000:]) || p.Size() != int64(len(content)) {
		t.Errorf("read %d bytes of %d", len(rest), p.Size())
	}
}

func TestDraftTakesItsContentFromAPart(t *testing.T) {
	content := PNG(300, 300)
	d := mhtml.NewAttachment("image/png", "a.png", nil)
	d.Open = parse(t, withLF([]byte(Base64("image/png", content))), nil).Top().Open
	streamed, err := d.Bytes()
	Must(t, err)
	held, err := mhtml.NewAttachment("image/png", "a.png", content).Bytes()
	Must(t, err)
	if !bytes.Equal(streamed, held) || !bytes.Equal(parse(t, streamed, nil).Top().Body(), content) {
		t.Errorf("got %.200q", streamed)
	}
}

func TestText(t *testing.T) {
	for _, c := range []struct {
		contentType, body, want string
		defect                  mhtml.DefectKind
	}{
		{"text/plain; charset=cp932", "\x92\xeb", "庭", ""},
		{"text/plain; charset=utf-7", "verz+APY-gert", "verzögert", ""},
		{"text/plain; charset=iso-8859-1", "\x96 \xc3\xa9", "– Ã©", ""},
		{"text/plain", `<meta charset="koi8-r">Jos` + "\xe9", `<meta charset="koi8-r">José`, ""},
		{"text/plain", strings.Repeat(" ", 2000) + "é", strings.Repeat(" ", 2000) + "é", ""},
		{"text/plain; charset=utf-8", "Jos\xe9", "Jos\ufffd", mhtml.WrongCharset},
		{"text/plain; charset=x-martian", "é", "é", mhtml.UnknownCharset},
	} {
		m := parse(t, Part(c.contentType, c.body), nil)
		text, err := m.Top().Text()
		Must(t, err)
		if kinds := append(defectKinds(m), ""); text != c.want || kinds[0] != c.defect {
			t.Errorf("%s: got %.40q with defects %q", c.contentType, text, kinds)
		}
	}
}

func TestPicturesAreKnownByTheirContent(t *testing.T) {
	for _, c := range []struct{ mediaType, content, want string }{
		{"image/jpeg", "II*\x00\x08", "image/tiff"},
		{"image/x-canon-cr2", "II*\x00\x10", "image/x-canon-cr2"},
		{"application/octet-stream", "\x00\x00\x00\x18ftypheic", "image/heic"},
		{"image/png", "\x00\x00\x00\x18ftypavif", "image/avif"},
		{"text/plain", "The ftypheic box", "text/plain"},
	} {
		if got := parse(t, Base64(c.mediaType, []byte(c.content)), nil).Top().DetectType(); got != c.want {
			t.Errorf("%q as %s: got %s", c.content, c.mediaType, got)
		}
	}
}

func TestHeaders(t *testing.T) {
	p := parse(t, Part("text/plain; charset=koi8-r", "", "Received: a", "received: =?utf-8?q?=C3=A9?=\r\n b", "Subject: \xc4\xc1",
		"To: \x1b$BDm\x1b(B <a@example.org>"), nil).Top()
	if got := p.Headers("Received"); !slices.Equal(got, []string{"a", "é b"}) {
		t.Errorf("got %q", got)
	}
	if got := p.EncodedHeaders("Received")[1]; got != "=?utf-8?q?=C3=A9?= b" {
		t.Errorf("got %q", got)
	}
	if got := p.Header("Subject") + p.Header("To"); got != "да庭 <a@example.org>" {
		t.Errorf("got %q", got)
	}
	var raw []string
	for name, value := range p.RawHeaders() {
		raw = append(raw, name+"="+value)
	}
	if len(raw) != 5 || raw[1] != "received==?utf-8?q?=C3=A9?=\r\n b" || raw[2] != "Subject=\xc4\xc1" {
		t.Errorf("got %q", raw)
	}
}

func TestWordsFolderStaysOutOfLinks(t *testing.T) {
	data := Multipart("related",
		Part("text/html", `<a href="../Forms/Leave.docx"></a><a href="Policy_files/a.htm"></a>`, "Content-Location: file:///C:/AB12CD34/Policy.htm"),
		Part("text/html", "", "Content-Location: file:///C:/AB12CD34/Policy_files/a.htm"))
	for base, want := range map[string]string{"": "../Forms/Leave.docx", "http://h/a/b/Policy.mht": "http://h/a/Forms/Leave.docx"} {
		out, err := parse(t, data, &mhtml.Options{Base: base}).Rewrite(mhtml.ToCID)
		Must(t, err)
		if got := values(t, out.Bytes()); !strings.HasPrefix(got, want+" cid:") {
			t.Errorf("under %q: got %s", base, got)
		}
	}
}

func TestIDInAnotherCaseIsALastResort(t *testing.T) {
	for ids, want := range map[string]string{"logo": "2:lenient", "logo Logo": "3:exact", "logo LOGO": "-"} {
		parts := []string{Part("text/html", `<img src="cid:Logo">`)}
		for id := range strings.FieldsSeq(ids) {
			parts = append(parts, Base64("image/png", PNG(1, 1), "Content-ID: <"+id+">"))
		}
		if got := targets(t, parse(t, Multipart("related", parts...), nil)); got != want {
			t.Errorf("among %s: got %s", ids, got)
		}
	}
}

func TestSubstitute(t *testing.T) {
	m := parse(t, "Subject: s\r\n"+Multipart("signed", Part("text/plain", "a"), Part("application/x-box", "b"), Part("text/plain", "c")), nil)
	unpacked := Multipart("related", Part("text/html", `<img src="cid:i">`), Base64("image/png", PNG(1, 1), "Content-ID: <i>"))
	view, err := m.Substitute(
		mhtml.Substitution{Part: m.Part("1"), Hide: true},
		mhtml.Substitution{Part: m.Part("2"), Entity: []byte(unpacked), Defects: []mhtml.DefectKind{"a dented box"}})
	Must(t, err)
	if targets(t, view) != "2.2:exact" || string(view.Part("3").Body()) != "c" || view.Part("1") != nil {
		t.Errorf("got %s with links to %s", outline(view.Top()), targets(t, view))
	}
	if defects := view.Defects(); len(defects) != 1 || defects[0].Part != view.Part("2") {
		t.Errorf("got defects %v", defects)
	}
	var written bytes.Buffer
	_, err = view.WriteTo(&written)
	Must(t, err)
	if back := parse(t, written.Bytes(), nil); !slices.Equal(contents(back), contents(view)) || back.Top().Header("Subject") != "s" {
		t.Errorf("it is written as %s", &written)
	}
	if _, err := view.Rewrite(mhtml.ToCID); !errors.Is(err, mhtml.ErrReadOnly) {
		t.Errorf("a rewrite gives %v", err)
	}
}
