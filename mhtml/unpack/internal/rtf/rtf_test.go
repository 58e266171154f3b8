package rtf_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/relink/relink/internal/charset"
	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack/internal/budget"
	"github.com/relink/relink/mhtml/unpack/internal/fixture"
	"github.com/relink/relink/mhtml/unpack/internal/rtf"
)

func room(size int64) *budget.Budget {
	return budget.New(mhtml.Options{MaxSize: size, MaxOutput: size})
}

// The examples of MS-OXRTFCP section 3.1. In the second, a match overlaps its own output.
var examples = map[string]string{
	"{\\rtf1\\ansi\\ansicpg1252\\pard hello world}\r\n": "2d0000002b0000004c5a4675f1c5c7a703000a007263706731323542320af32068656c090020627705b06c647d0a800fa0",
	`{\rtf1 WXYZWXYZWXYZWXYZWXYZ}`:                      "1a0000001c0000004c5a4675e2d44b51410004205758595a0d6e7d010eb0",
}

func unhex(tb testing.TB, digits string) []byte {
	data, err := hex.DecodeString(digits)
	Must(tb, err)
	return data
}

func TestDecompress(t *testing.T) {
	for want, digits := range examples {
		compressed := unhex(t, digits)
		got, damaged, err := rtf.Decompress(compressed, room(100))
		if string(got) != want || damaged || err != nil {
			t.Errorf("got %q, %v, %v, want %q", got, damaged, err, want)
		}
		got, damaged, _ = rtf.Decompress(compressed[:len(compressed)-5], room(100))
		if len(got) == 0 || !strings.HasPrefix(want, string(got)) || !damaged {
			t.Errorf("cut off, %q gives %q, %v", want, got, damaged)
		}
		_, _, err = rtf.Decompress(compressed, room(20))
		if _, isLimit := errors.AsType[*mhtml.LimitError](err); !isLimit {
			t.Errorf("past the limit, the error is %v", err)
		}
	}
}

var documents = map[string]string{
	`{\rtf1\fromhtml1{\*\htmltag <li>}{\pntext *\tab}a\_b}`:                                                      "<li>a\u00adb",
	`{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\colortbl;\red1;}{\*\generator x}a\par b\tab\{\\\}\~}rubbish`:             "a\r\nb\t{\\}\u00a0",
	`{\rtf1\ansicpg1251{\fonttbl{\f0 A;}{\f1\fcharset128 B;}}\'e4{\f1\'93` + "\r\n" + `\'fa\'95\\}\'e0}`:         "д日表а",
	`{\rtf1\u233?\uc2\u26085\'93\'fa{\uc0\u-10179\u-8704}!\uc1\u8226\bullet}`:                                    "é日😀!•",
	`{\rtf1 a{\pict\bin3 }}}}{\v hidden}b}`:                                                                      "ab",
	`{\rtf1{\field{\*\fldinst{HYPERLINK "http://a/" \\o "tip"}}{\fldrslt{see}}}.}`:                               "see <http://a/>.",
	`{\rtf1{\field{\*\fldinst HYPERLINK "mailto:a@b"}{\fldrslt a@b}}{\field{\*\fldinst PAGE}{\fldrslt 1}}}`:      "a@b1",
	`{\rtf1\fromtext a{\*\htmltag <b>}}`:                                                                         "a",
	`{\rtf1\fromhtml1{\*\mhtmltag84 <img src=a>}{\*\htmltag84 <img src=b>\par}\htmlrtf{\par x}\htmlrtf0 y}`:      "<img src=b>\r\ny",
	`{\rtf1\fromhtml1{\htmlrtf a}b\htmlrtf{\htmlrtf0 c}d{\*\htmltag <e>}}`:                                       "bc<e>",
	`{\rtf1\fromhtml1{\fonttbl{\f1\fcharset204 A;}}\htmlrtf\f1\htmlrtf0\'e4{\*\htmltag <a title=\'e4\u26085?>}}`: "д<a title=ä日>",
}

func TestExtract(t *testing.T) {
	for document, want := range documents {
		if got := rtf.Extract([]byte(document), charset.Windows1252); string(got) != want {
			t.Errorf("%s gives %q, want %q", document, got, want)
		}
	}
}

func TestDeepGroups(t *testing.T) {
	document := `{\rtf1 ` + strings.Repeat("{", 50_000) + "a" + strings.Repeat("}", 50_000) + "b}c"
	if got := rtf.Extract([]byte(document), charset.Windows1252); string(got) != "ab" {
		t.Errorf("got %q", got)
	}
}

func FuzzRTF(f *testing.F) {
	for document := range documents {
		f.Add([]byte(document))
	}
	for _, digits := range examples {
		f.Add(unhex(f, digits))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		expanded, _, _ := rtf.Decompress(data, room(1<<20))
		for _, document := range [][]byte{data, expanded} {
			if text := rtf.Extract(document, charset.Windows1252); !utf8.Valid(text) {
				t.Fatalf("%q is not UTF-8", text)
			}
		}
		again, damaged, err := rtf.Decompress(fixture.RTF(string(data)).Value, room(1<<30))
		if !bytes.Equal(again, data) || damaged || err != nil {
			t.Fatalf("compressed and expanded, it is %q, %v, %v", again, damaged, err)
		}
	})
}
