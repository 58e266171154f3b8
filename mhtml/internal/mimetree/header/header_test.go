package header

import (
	"mime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/relink/relink/internal/charset"
)

func TestLocation(t *testing.T) {
	for value, want := range map[string]string{
		"http://h/a\r\n\tb": "http://h/ab", "http://h/a b": "http://h/a b", `"http://h/"`: "http://h/", "(x (y)) a(1).png (z) (w)": "a(1).png",
		"a (1).png": "a (1).png", "(1).png": "(1).png", "=?iso-8859-1?Q?caf=E9?=\r\n =?utf-8?B?LnBuZw==?=": "café.png", "a (": "a (",
	} {
		if got := Location(value, true); got != want {
			t.Errorf("%q: got %q", value, got)
		}
	}
	if got := Location("http://h/a b", false); got != "http://h/ab" {
		t.Errorf("strictly: got %q", got)
	}
}

func TestParams(t *testing.T) {
	for value, want := range map[string]string{
		`a; NAME="x \"y\";z"`: `x "y";z`, `a (c); name = x y.txt; b=c`: "x y.txt", `a; name="C:\dir\x"`: `C:\dir\x`, "a\r\n name=x": "x",
		`a; name*=iso-8859-1'en'caf%E9; name=no`: "café", `a; name*1*=%A9; name*2=%41; name*0*=utf-8''caf%C3`: "café%41", `a; names=no`: "",
	} {
		if main, params, _ := ParseParams(value); main != "a" || params.Get("name") != want {
			t.Errorf("%q: got %q, %q", value, main, params.Get("name"))
		}
	}
}

func TestDecodeWords(t *testing.T) {
	for _, c := range []struct {
		value, want string
		problem     charset.Problem
	}{
		{"=?iso-8859-1?Q?Seeds_=96_news?=", "Seeds – news", charset.NoProblem},
		{"=?utf-8*de?q?Gr=C3=BC=C3=9Fe_?= x", "Grüße  x", charset.NoProblem},
		{"=?UTF-8?B?w6k?=\r\n =?utf-8?B?w6k?=", "éé", charset.NoProblem},
		{"=?utf-8?Q?caf=C3?= =?UTF-8?B?qQ==?=!", "café!", charset.NoProblem},
		{"=?cp932?B?kg==?= =?cp932?B?6w==?=", "庭", charset.NoProblem},
		{"=?iso-2022-jp?B?GyRCRG0bKEI=?= =?iso-2022-jp?B?GyRCRG0bKEI=?=", "庭庭", charset.NoProblem},
		{"=?utf-7?Q?+APY?= =?utf-7?Q?l?=", "öl", charset.NoProblem},
		{"=?utf-8?Q?=C3=A9?= =?latin1?Q?=E9?= a =?utf-8?Q??=", "éé a ", charset.NoProblem},
		{"=?x-martian?Q?one?= and =?koi8-r?Q?=C4=C1?=", "one and да", charset.UnknownLabel},
		{"=?utf-8?Q?caf=E9?=", "caf\ufffd", charset.Misfit},
		{"a=?b =?utf-8?X?c?= =?utf-8?Q?d", "a=?b =?utf-8?X?c?= =?utf-8?Q?d", charset.NoProblem},
	} {
		if got, problem := decodeWords(c.value); got != c.want || problem != c.problem {
			t.Errorf("%q: got %q with problem %d", c.value, got, problem)
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add("café =?utf-8?Q?=?= _")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		if got := DecodeWords(text); !utf8.ValidString(got) {
			t.Fatalf("%q is not UTF-8", got)
		}
		want := "é" + strings.ReplaceAll(text, "\ufeff", "")
		for _, encoder := range []mime.WordEncoder{mime.QEncoding, mime.BEncoding} {
			if got := DecodeWords(encoder.Encode("utf-8", want)); got != want {
				t.Fatalf("%q came back as %q", want, got)
			}
		}
	})
}

func FuzzHeader(f *testing.F) {
	f.Add("Content-Type: text/html; a*0*=utf-8''%41;\r\n b=\"c\\\"\" (d)\r\njunk\r\nContent-ID: =?utf-8?Q?<a>?=\r\n\r\nbody")
	f.Add(`text/html; charset=utf-8; boundary="a b"`)
	f.Fuzz(func(t *testing.T, text string) {
		h, _ := Read([]byte(text), 0, len(text), func(line []byte) bool { return string(line) == "--" })
		end := 0
		for _, field := range h.Fields {
			if field.Start < end || field.End < field.Value || field.End > h.End || h.End > h.Body || h.Body > len(text) {
				t.Fatalf("offsets out of order: %+v", h)
			}
			end = field.End
			Location(h.Folded(field), true)
			ID(h.Folded(field))
		}
		main, params, _ := ParseParams(text)
		all := params.All()
		if theirMain, theirs, err := mime.ParseMediaType(text); err == nil && !strings.ContainsFunc(text, func(r rune) bool { return r == '*' || r == '\\' || r < ' ' || r > '~' }) {
			for name, value := range theirs {
				if all[name] != value && len(theirs) <= maxNames || main != theirMain {
					t.Fatalf("got %q %q, the library has %q %q", main, all, theirMain, theirs)
				}
			}
		}
	})
}
