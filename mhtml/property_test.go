package mhtml_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime/quotedprintable"
	"strings"
	"testing"

	"github.com/emersion/go-message"
	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func drawPart(t *rapid.T, depth int) string {
	names := rapid.SampledFrom([]string{
		"a", "b/c", "../é", "http://example.org/a", "HTTP://example.org/b/c", "cid:1", "cid:2", "a#f", "x y", strings.Repeat("long", 30),
		"http://example.org:80/%61#f", `http://example.org\b\.\c`, "https://example.org/é", "https://example.org/%C3%A9", "http://example.org/b/../a", "http://example.org/a?q", "http://example.org/a ",
		"http://example.org/&#97;", "#f", "data:,a", "mailto:a",
	})
	var headers []string
	if rapid.Bool().Draw(t, "located") {
		headers = append(headers, "Content-Location: "+names.Draw(t, "location"))
	}
	if rapid.IntRange(0, 3).Draw(t, "identified") == 0 {
		headers = append(headers, fmt.Sprintf("Content-ID: <%d>", rapid.IntRange(1, 2).Draw(t, "id")))
	}
	kind := rapid.IntRange(0, 6).Draw(t, "kind")
	switch {
	case depth == 0 || kind == 0 && depth < 3:
		parts := make([]string, rapid.IntRange(1, 4).Draw(t, "parts"))
		for i := range parts {
			parts[i] = drawPart(t, depth+1)
		}
		return strings.Join(append(headers, Multipart(rapid.SampledFrom([]string{"related", "related", "mixed", "alternative"}).Draw(t, "subtype"), parts...)), "\r\n")
	case kind == 1 && depth < 3:
		return Part("message/rfc822", drawPart(t, depth+1), headers...)
	case kind <= 3:
		return Base64("image/png", PNG(1, 1), headers...)
	}
	mediaType, formats := "text/html; charset=utf-8", []string{`<img src="%s">`, `<a href='%s'>`, `<link rel=stylesheet href="%s">`, `<iframe src="%s"></iframe>`, "<p>= %s \r\n"}
	if kind == 4 {
		mediaType, formats = "text/css; charset=utf-8", []string{`a{b:url("%s")}`, "@import '%s';\r\n"}
	}
	var text strings.Builder
	for range rapid.IntRange(0, 6).Draw(t, "links") {
		fmt.Fprintf(&text, rapid.SampledFrom(formats).Draw(t, "format"), names.Draw(t, "ref"))
	}
	switch rapid.IntRange(0, 2).Draw(t, "encoding") {
	case 0:
		return Base64(mediaType, []byte(text.String()), headers...)
	case 1:
		var encoded strings.Builder
		w := quotedprintable.NewWriter(&encoded)
		_, err := io.WriteString(w, text.String())
		Must(t, errors.Join(err, w.Close()))
		return Part(mediaType, encoded.String(), append(headers, "Content-Transfer-Encoding: quoted-printable")...)
	}
	return Part(mediaType, text.String(), append(headers, "Content-Transfer-Encoding: 8bit")...)
}

// readParts returns the type and content of each leaf, as go-message reads them.
func readParts(data []byte) (parts [][2]string, err error) {
	e, err := message.Read(bytes.NewReader(data))
	if e == nil {
		return nil, err
	}
	err = e.Walk(func(_ []int, e *message.Entity, _ error) error {
		mediaType, _, _ := e.Header.ContentType()
		if strings.HasPrefix(mediaType, "multipart/") {
			return nil
		}
		body, err := io.ReadAll(e.Body)
		if mediaType == "message/rfc822" && err == nil {
			inner, err := readParts(body)
			parts = append(parts, inner...)
			return err
		}
		parts = append(parts, [2]string{mediaType, string(body)})
		return err
	})
	return parts, err
}

// checkInvariants holds for any input that parses.
func checkInvariants(t Fataler, data []byte, policy mhtml.Policy) (in, out *mhtml.Message) {
	t.Helper()
	in = parse(t, data, nil)
	if same := rewritten(t, data, func(l *mhtml.Link) (string, bool) { return l.Value, true }); !bytes.Equal(same, data) {
		t.Fatalf("a policy that changes nothing gave\n%q", same)
	}
	first := rewritten(t, data, policy)
	if second := rewritten(t, first, policy); !bytes.Equal(first, second) {
		t.Fatalf("a second rewrite changed\n%.3000q\nto\n%.3000q", first, second)
	}
	out = parse(t, first, nil)
	if len(out.Parts()) != len(in.Parts()) {
		t.Fatalf("%d parts became %d in\n%.3000q", len(in.Parts()), len(out.Parts()), first)
	}
	return in, out
}

func TestRewriteProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(drawPart(t, 0))
		if rapid.Bool().Draw(t, "lf") {
			data = withLF(data)
		}
		policy := []mhtml.Policy{mhtml.ToCID, mhtml.ToAbsolute}[rapid.IntRange(0, 1).Draw(t, "policy")]
		in, out := checkInvariants(t, data, policy)
		before, after := links(t, in), links(t, out)
		for i, l := range before {
			if strings.Contains(after[i].Value, "thismessage") || l.Target != nil && !l.ToSelf() && (after[i].Target == nil || after[i].Target.Section() != l.Target.Section()) {
				t.Fatalf("%s became %s in\n%s", l.Value, after[i].Value, out.Top().Raw())
			}
		}
		for _, m := range []*mhtml.Message{in, out} {
			theirs, err := readParts(m.Top().Raw())
			if Must(t, err); len(theirs) != len(leaves(in)) {
				t.Fatalf("go-message reads %d parts for %d", len(theirs), len(leaves(in)))
			}
			for i, p := range leaves(m) {
				if theirs[i] != [2]string{leaves(in)[i].MediaType, string(p.Body())} {
					t.Fatalf("go-message reads %q for %q", theirs[i], p.Body())
				}
			}
		}
	})
}

// ToCID and ToAbsolute are not asked about every link. Within another function they are, to the same effect.
func TestLinksThatAreSkippedWouldNotChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		opts := &mhtml.Options{TextLinks: rapid.Bool().Draw(t, "textLinks"), Strict: rapid.Bool().Draw(t, "strict")}
		m, err := mhtml.Parse([]byte(drawPart(t, 0)), opts)
		Must(t, err)
		for _, policy := range []mhtml.Policy{mhtml.ToCID, mhtml.ToAbsolute} {
			got, err := m.Rewrite(policy)
			Must(t, err)
			want, err := m.Rewrite(func(l *mhtml.Link) (string, bool) { return policy(l) })
			Must(t, err)
			if !bytes.Equal(got.Bytes(), want.Bytes()) || got.Dangling != want.Dangling || got.Rewritten != want.Rewritten {
				t.Fatalf("got, with %d dangling:\n%s\nwant, with %d:\n%s", got.Dangling, got.Bytes(), want.Dangling, want.Bytes())
			}
		}
	})
}

func TestCorpus(t *testing.T) {
	for _, path := range Corpus(t, "mail", "mhtml") {
		data := Read(t, path)
		if _, err := mhtml.Parse(data, nil); errors.Is(err, mhtml.ErrNotMIME) && strings.Contains(path, "noheader") {
			continue
		}
		for _, policy := range []mhtml.Policy{mhtml.ToCID, mhtml.ToAbsolute} {
			_, out := checkInvariants(t, data, policy)
			if before, err := readParts(data); err == nil {
				if after, err := readParts(out.Top().Raw()); err != nil || len(after) != len(before) {
					t.Errorf("%s: go-message reads %d parts, and %d after the rewrite (%v)", path, len(before), len(after), err)
				}
			}
		}
	}
}

func FuzzMessage(f *testing.F) {
	for _, path := range append(Glob(f, SamplePath("damaged/*.eml")), Glob(f, SamplePath("cases/*.eml"))...) {
		f.Add(Read(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := mhtml.Parse(data, nil)
		if err != nil {
			return
		}
		for _, p := range m.Parts() {
			_, _, _ = p.Section(), p.Filename(), p.Root()
		}
		if _, err := m.Links(); err == nil {
			m.Defects()
			checkInvariants(t, data, mhtml.ToCID)
			checkInvariants(t, data, mhtml.ToAbsolute)
		}
	})
}
