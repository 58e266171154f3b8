package transfer

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime/quotedprintable"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/relink/relink/internal/splice"
)

type fataler interface{ Fatalf(string, ...any) }

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		encoding  Encoding
		raw, want string
		damaged   bool
	}{
		{QuotedPrintable, "a=3d=\r\nb \t\r\nc= \nd=20\ne=", "a=b\r\ncd \ne", false},
		{QuotedPrintable, "1=%==41= x=4", "1=%=A= x=4", true},
		{Base64, "YW\r\nJj\nZA==\r\n", "abcd", false},
		{Base64, "YQ==Yg\n", "ab", true},
		{Base64, "Y W!Jj\n\nFooter text.", "abc", true},
		{UUEncode, "begin 644 a\r\n#86)C\r\n`\r\nend\r\n", "abc", false},
	} {
		if got := c.encoding.Decode(nil, []byte(c.raw)); string(got.Content) != c.want || got.Damaged != c.damaged {
			t.Errorf("%q: got %q, damaged %v", c.raw, got.Content, got.Damaged)
		}
	}
}

// decodeByLines is RFC 2045 section 6.7 at its plainest.
func decodeByLines(raw []byte) (content []byte, damaged bool) {
	for len(raw) > 0 {
		text, hardBreak, rest := cutQuotedLine(raw)
		damaged = damaged || len(raw)-len(rest) > stretchSize
		for len(text) > 0 {
			if isEscape(text) {
				content = append(content, hexValues[text[1]]<<4|hexValues[text[2]])
				text = text[3:]
				continue
			}
			damaged = damaged || text[0] == '='
			content = append(content, text[0])
			text = text[1:]
		}
		content = append(content, hardBreak...)
		raw = rest
	}
	return content, damaged
}

func TestQuotedPrintableAgreesWithPlainDecoder(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"=", "=20", "=\r\n", "=\n", "\r\n", "\n", "\r", " ", " ", "\t", "(", "\x00", "\xa0", "4", "plain text", strings.Repeat("x", 490),
	})
	rapid.Check(t, func(t *rapid.T) {
		raw := []byte(strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "raw"), ""))
		want, damaged := decodeByLines(raw)
		if got := QuotedPrintable.Decode(nil, raw); !bytes.Equal(got.Content, want) || got.Damaged != damaged {
			t.Fatalf("%q gives %q, damaged %v; want %q, %v", raw, got.Content, got.Damaged, want, damaged)
		}
	})
}

func TestBase64AgreesWithLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		content := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 0, 50).Draw(t, "content"), rapid.IntRange(1, 700).Draw(t, "repeats"))
		raw := AppendBase64Lines(nil, content, "\r\n")
		theirs, err := base64.StdEncoding.DecodeString(string(raw))
		if ours := Base64.Decode(nil, raw); err != nil || !bytes.Equal(theirs, content) || !bytes.Equal(ours.Content, content) || ours.Damaged {
			t.Fatalf("%q does not come back", content)
		}
	})
}

func checkEdit(t fataler, encoding Encoding, raw []byte, offsets []int, text string) []byte {
	body := encoding.Decode(nil, raw)
	for i := range offsets {
		offsets[i] %= len(body.Content) + 1
		if at := offsets[i]; at > 0 && at < len(body.Content) && string(body.Content[at-1:at+1]) == "\r\n" {
			offsets[i]-- // No reference ends within a line end.
		}
	}
	slices.Sort(offsets)
	var edits []splice.Edit
	for i := 0; i+1 < len(offsets); i += 2 {
		edits = append(edits, splice.Edit{Span: splice.Span{Start: offsets[i], End: offsets[i+1]}, Text: text})
	}
	patches, _ := body.Edit(edits, "\r\n")
	var applied []splice.Edit
	for _, p := range patches {
		applied = append(applied, splice.Edit{Span: p.Span, Text: string(p.Lines)})
	}
	edited := splice.Apply(raw, applied)
	if got, want := encoding.Decode(nil, edited).Content, splice.Apply(body.Content, edits); !bytes.Equal(got, want) {
		t.Fatalf("%q with %v became %q\n got %q\nwant %q", raw, edits, edited, got, want)
	}
	return edited
}

func TestEditQuotedPrintable(t *testing.T) {
	words := rapid.SampledFrom([]string{"a", "=", " ", "\r\n", "é", "From ", "--", strings.Repeat("word ", 40)})
	rapid.Check(t, func(t *rapid.T) {
		content := []byte(strings.Join(rapid.SliceOfN(words, 0, 40).Draw(t, "content"), ""))
		raw := EncodeQuotedPrintable(content, "\r\n")
		if theirs, err := io.ReadAll(quotedprintable.NewReader(bytes.NewReader(raw))); err != nil || !bytes.Equal(theirs, content) {
			t.Fatalf("the library reads %q as %q (%v)", raw, theirs, err)
		}
		text := "x" + strings.Join(rapid.SliceOfN(words, 0, 3).Draw(t, "text"), "")
		edited := checkEdit(t, QuotedPrintable, raw, rapid.SliceOfN(rapid.IntRange(0, 5000), 2, 8).Draw(t, "offsets"), text)
		if longest := longestLine(edited); longest > maxEncodedLine {
			t.Fatalf("a line has %d bytes in %q", longest, edited)
		}
	})
}

func FuzzEdit(f *testing.F) {
	f.Add([]byte("a=3D=\r\nb \r\nsrc=x.png =4\n"), uint16(1), uint16(9), "41")
	f.Add([]byte("YWJj\nZA==\n\n-- \n"), uint16(1), uint16(3), "x")
	f.Fuzz(func(t *testing.T, raw []byte, start, end uint16, text string) {
		checkEdit(t, QuotedPrintable, raw, []int{int(start), int(end)}, "4"+text)
		UUEncode.Decode(nil, raw)
		if len(Base64.Decode(nil, raw).Content) > 0 {
			checkEdit(t, Base64, raw, []int{int(start), int(end)}, "4"+text)
		}
		want := len(raw)
		for i := len(raw) - 2; i >= 0; i-- {
			if raw[i] == '-' && raw[i+1] == '-' && (i == 0 || raw[i-1] == '\n' || raw[i-1] == '\r') {
				want = i
			}
		}
		if got := NextDashLine(raw, 0); got != want {
			t.Fatalf("the first dash line is at %d, not %d", want, got)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	content := []byte(strings.Repeat(`<td style="color:#333"><a href="https://example.org/story">A story</a> with a line of text.</td>`+"\r\n", 10_000))
	for encoding, raw := range map[Encoding][]byte{Base64: AppendBase64Lines(nil, content, "\r\n"), QuotedPrintable: EncodeQuotedPrintable(content, "\r\n")} {
		b.Run(encoding.String(), func(b *testing.B) {
			buffer := make([]byte, encoding.BufferSize(raw))
			b.SetBytes(int64(len(raw)))
			for b.Loop() {
				encoding.Decode(buffer, raw)
			}
		})
	}
}
