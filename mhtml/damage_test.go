package mhtml_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func defectKinds(m *mhtml.Message) (kinds []mhtml.DefectKind) {
	for _, d := range m.Defects() {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

// In each damaged sample the last link must find the same small image.
func TestDamagedMessages(t *testing.T) {
	image, _ := base64.StdEncoding.DecodeString("R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")
	defectOf := map[string]mhtml.DefectKind{}
	for kind, names := range map[mhtml.DefectKind]string{
		mhtml.TextBeforeHeaders:    "byte-order-mark blank-lines-first status-line",
		mhtml.NoBlankLine:          "no-blank-line no-blank-line-in-part",
		mhtml.UnindentedHeaderLine: "unindented-parameter unindented-subject unindented-location",
		mhtml.MalformedParameters:  "unquoted-parameters unclosed-quote",
		mhtml.MisspeltEncoding:     "misspelt-encoding",
		mhtml.WrongMediaType:       "wrong-type-of-page wrong-type-of-image wrong-type-of-sheet",
		mhtml.NoClosingBoundary:    "cut-off cut-off-at-boundary inner-never-closed",
		mhtml.AmbiguousBoundary:    "similar-boundaries same-boundary-twice",
		mhtml.NoBoundaryParameter:  "no-boundary-parameter",
		mhtml.NoOpeningBoundary:    "no-opening-boundary",
		mhtml.DamagedEncoding:      "base64-after-padding base64-junk base64-footer bad-escapes long-quoted-line",
		mhtml.RepeatedLocation:     "repeated-location",
		mhtml.RepeatedContentID:    "repeated-id",
		mhtml.UnbracketedContentID: "id-without-brackets",
	} {
		for name := range strings.FieldsSeq(names) {
			defectOf[name+".eml"] = kind
		}
	}
	for _, path := range Glob(t, SamplePath("damaged/*.eml")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			lf := Read(t, path)
			crlf := withCRLF(lf)
			var want []mhtml.DefectKind // An mbox "From " line is no defect, and nor are LF line ends.
			if kind, ok := defectOf[filepath.Base(path)]; ok {
				want = append(want, kind)
			}
			for _, data := range [][]byte{lf, crlf} {
				if got := defectKinds(parse(t, data, nil)); !slices.Equal(got, want) {
					t.Errorf("got defects %q", got)
				}
			}
			fromLF, fromCRLF := rewritten(t, lf, mhtml.ToCID), rewritten(t, crlf, mhtml.ToCID)
			if !bytes.Equal(fromLF, withLF(fromCRLF)) || !bytes.Equal(fromCRLF, withCRLF(fromLF)) {
				t.Errorf("line ends change the result:\n%q\n%q", fromLF, fromCRLF)
			}
			all := links(t, parse(t, fromCRLF, nil))
			if l := all[len(all)-1]; !strings.HasPrefix(l.Value, "cid:") || l.Target == nil || !bytes.Equal(l.Target.Body(), image) {
				t.Errorf("the image is not reached in\n%s", fromCRLF)
			}
		})
	}
}

func TestStrayCRBeforeBoundary(t *testing.T) {
	message := strings.ReplaceAll(Multipart("related", At("", "text/html", "<img src=a>"), Image("a", 1)), "\n--", "\n\r--")
	if m := parse(t, message, nil); targets(t, m) != "2:exact" || m.CutOff() {
		t.Errorf("got %s", targets(t, m))
	}
}

func TestOlderChromeBinaryParts(t *testing.T) {
	const boundary = "----MultipartBoundary--a1----"
	binary := func(part string) string { return "--" + boundary + "\r\nContent-Transfer-Encoding: binary\r\n" + part }
	m := parse(t, Part("multipart/related; boundary="+boundary, binary(At("", "text/html", "<img src=a>"))+binary(At("a", "image/gif", "GIF\r"))+"--"+boundary+"--"), nil)
	if targets(t, m) != "2:exact" || string(m.Parts()[2].Body()) != "GIF\r" || m.CutOff() {
		t.Errorf("got %s, %q", targets(t, m), m.Parts()[2].Body())
	}
}

func TestBinaryPartsKeepTheirCRs(t *testing.T) {
	for _, eol := range []string{"\n", "\r\n"} {
		message := strings.ReplaceAll("Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\nContent-Base: http://h/\n"+
			"Content-Transfer-Encoding: binary\n\nBODY\n--b--\n", "\n", eol)
		m := parse(t, rewritten(t, strings.Replace(message, "BODY", "\r<a href=x>\r\r\n\r", 1), mhtml.ToCID), nil)
		if got := string(leaves(m)[0].Body()); got != "\r<a href=http://h/x>\r\r\n\r" || !slices.Contains(defectKinds(m), mhtml.BinaryEncoding) {
			t.Errorf("with %q: got %q, %q", eol, got, defectKinds(m))
		}
	}
}

func TestWhatCannotBeSplitIsOnePart(t *testing.T) {
	for message, want := range map[string]mhtml.DefectKind{
		Part("multipart/related", "<img src=a>\r\n-- \r\n"):  mhtml.NoBoundaryParameter,
		Part("multipart/related; boundary=b", "<img src=a>"): mhtml.NoOpeningBoundary,
		At("", "text/html", "<p>"):                           mhtml.SinglePartArchive,
	} {
		if m := parse(t, message, nil); len(m.Parts()) != 1 || !slices.Equal(defectKinds(m), []mhtml.DefectKind{want}) {
			t.Errorf("%q: %d parts, defects %q", message, len(m.Parts()), defectKinds(m))
		}
	}
}

func TestNotAMessage(t *testing.T) {
	for data, want := range map[string]string{
		"": "empty", " \r\n": "empty", "<!DOCTYPE html>\n<style>\ncolor: red\n": "bare HTML", "\xd0\xcf\x11\xe0\xa1": "Outlook .msg",
		"PK\x03\x04a:b": "ZIP", "%PDF-1.7\n": "application/pdf", "just words": "plain text", `{"a":1}`: "plain text",
		"From: a\rTo: b\r\rtext": "CR alone", "From a\rTo: b\r": "CR alone", "\xff\xfeF\x00": "UTF-16", "F\x00r\x00o\x00m\x00:\x00": "UTF-16", "From: a\r\r\nTo: b\r\r\n": "CR CR LF",
	} {
		if _, err := mhtml.Parse([]byte(data), nil); !errors.Is(err, mhtml.ErrNotMIME) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want mention of %s", data, err, want)
		}
	}
}

func nestedMultiparts(depth int) string {
	var message strings.Builder
	for i := range depth {
		fmt.Fprintf(&message, "Content-Type: multipart/mixed; boundary=b%d.\r\n\r\n--b%[1]d.\r\n", i)
	}
	return message.String() + "\r\n"
}

func importChain(length int) string {
	parts := []string{At("", "text/html", "<link rel=stylesheet href=1>")}
	for i := 1; i <= length; i++ {
		parts = append(parts, At(fmt.Sprint(i), "text/css", fmt.Sprintf(`@import "%d";`, i+1)))
	}
	return Multipart("related", parts...)
}

func TestLimits(t *testing.T) {
	longBase := "Content-Location: http://h/" + strings.Repeat("a", 500_000) + "/\r\n"
	for _, c := range []struct {
		limit   mhtml.Limit
		flag    string
		message string
		low     mhtml.Options
		raised  mhtml.Options
	}{
		{mhtml.SizeLimit, "--max-size", page("12345"), mhtml.Options{MaxSize: 10}, mhtml.Options{}},
		{mhtml.DepthLimit, "--max-depth", nestedMultiparts(101), mhtml.Options{}, mhtml.Options{MaxDepth: 101}},
		{mhtml.DepthLimit, "--max-depth", strings.Repeat("Content-Type: message/rfc822\n\n", 101), mhtml.Options{}, mhtml.Options{MaxDepth: 101}},
		{mhtml.PartsLimit, "--max-parts", Multipart("mixed", make([]string, 100_001)...), mhtml.Options{}, mhtml.Options{MaxParts: 100_001}},
		{mhtml.HeaderLimit, "--max-header", strings.Repeat("A: b\r\n", 200_000), mhtml.Options{}, mhtml.Options{MaxHeader: 2 << 20}},
		{mhtml.NestingLimit, "--max-nesting", importChain(33), mhtml.Options{}, mhtml.Options{MaxNesting: 33}},
		{mhtml.OutputLimit, "--max-output", longBase + page(strings.Repeat("<a href=x>", 170)), mhtml.Options{}, mhtml.Options{MaxOutput: 100 << 20}},
		{mhtml.OutputLimit, "--max-output", longBase + Multipart("mixed", slices.Repeat([]string{"Content-Location: x"}, 170)...), mhtml.Options{}, mhtml.Options{MaxOutput: 100 << 20}},
	} {
		try := func(opts *mhtml.Options) error {
			m, err := mhtml.Parse([]byte(c.message), opts)
			if err == nil {
				_, err = m.Rewrite(mhtml.ToCID)
			}
			return err
		}
		if limit, ok := errors.AsType[*mhtml.LimitError](try(&c.low)); !ok || limit.Limit != c.limit || !strings.Contains(limit.Error(), c.flag) {
			t.Errorf("%s: got %v", c.flag, limit)
		}
		if err := try(&c.raised); err != nil {
			t.Errorf("%s, raised: got %v", c.flag, err)
		}
	}
}
