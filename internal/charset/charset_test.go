package charset

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/ianaindex"
)

// The bytes of the legacy charsets are those that Python's codecs write.
var texts = []struct {
	label, src, want string
	problem          Problem
}{
	{"cp932", "\x92\xeb\x82\xcc\x8e\xe8\x93\xfc\x82\xea\x87@", "庭の手入れ①", NoProblem},
	{"CP936", "\xbb\xa8\xd4\xb0", "花园", NoProblem},
	{"cp949", "\xc1\xa4\xbf\xf8 \x8cc", "정원 똠", NoProblem},
	{"ms949", "\xc1\xa4\xbf\xf8", "정원", NoProblem},
	{"x-windows-949", "\xc1\xa4\xbf\xf8", "정원", NoProblem},
	{"cp950", "\xaa\xe1\xb6\xe9", "花園", NoProblem},
	{"cp874", "\xca\xc7\xb9", "สวน", NoProblem},
	{"IBM850", "Gr\x81\xe1e", "Grüße", NoProblem},
	{"cp437", "\x82\xb0", "é░", NoProblem},
	{"ibm-852", "\x9d\xa2d\xab", "Łódź", NoProblem},
	{"IBM037", "\xd9\x81\x92\x85\xa2", "Rakes", NoProblem},
	{"unicode-1-1-utf-7", "verz+APY-gert 1+-1 +AH4 <+Xq0>", "verzögert 1+1 ~ <庭>", NoProblem},
	{"iso-2022-jp", "a\x1b$BDm\x1b(Bb", "a庭b", NoProblem},
	{"ISO-2022-JP-2", "\x1b$BDm\x1b(B \x1b$(CA$?x\x1b(B \x1b$(D+1\x1b(B \x1b$(ACG\x1b(B x", "庭 정원 é 们 x", NoProblem},
	{"hz-gb-2312", "a~~~{;(T0~}b", "a~花园b", NoProblem},
	{"iso-2022-kr", "a \x1b$)C\x0eA$?x\x0f b", "a 정원 b", NoProblem},
	{"utf-32", "\xff\xfe\x00\x00\xe9\x00\x00\x00", "é", NoProblem},
	{"utf-16be", "\x00\xe9", "é", NoProblem},
	{"iso-8859-1", "a \x96 b", "a – b", NoProblem},
	{"ISO_8859_2", "\xa3\xf3d\xbc", "Łódź", NoProblem},
	{"iso-2022-jp-2", "\x1b.A\x1bNi \x1b.F\x1bNa", "é α", NoProblem},
	{"", "Gr\xc3\xbc\xc3\x9fe", "Grüße", NoProblem},
	{"", "Gr\xfc\xdfe", "Grüße", NoProblem},
	{"", "<meta charset=koi8-r>Jos\xc3\xa9", "<meta charset=koi8-r>José", NoProblem},
	{"iso-8859-1", "\xc3\xa9", "Ã©", NoProblem},
	{"iso-8859-1", "\xef\xbb\xbf\xc3\xa9", "é", NoProblem},
	{` "UTF-8" `, "\ufffd", "\ufffd", NoProblem},
	{"us-ascii", "plain", "plain", NoProblem},
	{"us-ascii", "\xc3\xa9", "é", Misfit},
	{"utf-8", "caf\xe9", "caf\ufffd", Misfit},
	{"shift_jis", "a\x92", "a\ufffd", Misfit},
	{"utf-7", "1 + 1 +APY-", "1 \ufffd 1 ö", Misfit},
	{"x-garden", "caf\xe9", "café", UnknownLabel},
	{"iso-2022-cn", "plain", "plain", UnknownLabel},
}

func TestText(t *testing.T) {
	for _, c := range texts {
		got, problem := Text([]byte(c.src), c.label)
		if string(got) != c.want || problem != c.problem {
			t.Errorf("Text(%q, %q) = %q, %d; want %q, %d", c.src, c.label, got, problem, c.want, c.problem)
		}
	}
}

func TestEveryEntryNamesACharset(t *testing.T) {
	for number := range codePages {
		c := ForCodePage(number)
		if c == nil || Lookup(c.Name).Name != c.Name {
			t.Errorf("code page %d gives %v", number, c)
		}
	}
	for alias, name := range aliases {
		c := Lookup(alias)
		if c == nil || c.Name != name {
			t.Errorf("%s gives %v, want %s", alias, c, name)
		}
	}
}

func TestEncodedTextEndsInASCII(t *testing.T) {
	for _, label := range []string{"utf-7", "hz", "iso-2022-jp", "iso-2022-jp-2"} {
		c := Lookup(label)
		encoded, ok := c.Encode("~+花")
		got := string(c.Decode([]byte(encoded + "abc")))
		if !ok || got != "~+花abc" {
			t.Errorf("%s: %q reads as %q", label, encoded, got)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, c := range texts {
		f.Add([]byte(c.src), c.label)
	}
	f.Fuzz(func(t *testing.T, src []byte, label string) {
		text, _ := Text(src, label)
		if !utf8.Valid(text) {
			t.Errorf("invalid UTF-8: %q", text)
		}
	})
}

func TestSingleByteCharsetsAgreeWithLibrary(t *testing.T) {
	var src []byte
	for c := range 256 {
		src = append(src, byte(c))
		src = append(src, "some plain text"[:c%16]...)
	}
	for _, label := range []string{"windows-1252", "windows-1251", "windows-874", "iso-8859-3", "koi8-r", "macintosh", "ibm437", "ibm866"} {
		library, err := ianaindex.IANA.Encoding(label)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := library.NewDecoder().Bytes(src)
		if got, _ := Text(src, label); !bytes.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", label, got, want)
		}
	}
}
