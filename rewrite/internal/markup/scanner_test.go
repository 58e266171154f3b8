package markup

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

// compareWithTokenizer holds each token's extent, kind, name and attributes against x/net/html's.
func compareWithTokenizer(t interface{ Fatalf(string, ...any) }, src []byte) {
	src = bytes.TrimRight(src, "</") // The library makes a text token of its own from a last "</".
	ours, theirs := NewScanner(src, false), html.NewTokenizer(bytes.NewReader(src))
	defer ours.Release()
	for {
		theirs.AllowCDATA(ours.html.current().namespace != HTML)
		if !ours.Next() {
			if ours.Token.End != len(src) {
				t.Fatalf("%q: the tokens end at %d", src, ours.Token.End)
			}
			return
		}
		tok, kind := &ours.Token, theirs.Next()
		if tok.Name == "script" && tok.Kind == Text && bytes.Contains(tok.Raw(), []byte("<!--")) {
			return // The library leaves the escaped state too early: see TestHTMLReferences.
		}
		if !bytes.Equal(tok.Raw(), theirs.Raw()) {
			t.Fatalf("%q: token %q, the library has %q", src, tok.Raw(), theirs.Raw())
		}
		want := map[html.TokenType]Kind{
			html.StartTagToken: StartTag, html.SelfClosingTagToken: StartTag, html.EndTagToken: EndTag, html.CommentToken: Comment, html.DoctypeToken: Doctype,
		}[kind]
		if tok.Kind != want {
			t.Fatalf("%q: %q has kind %d, the library says %v", src, tok.Raw(), tok.Kind, kind)
		}
		if ours.html.raw == nil {
			theirs.NextIsNotRawText()
		}
		if tok.Kind != StartTag || bytes.ContainsAny(tok.Raw(), "\r\x00") {
			continue
		}
		for _, a := range theirs.Token().Attr {
			got := tok.Attr(a.Key)
			if got == nil || string(tok.ValueOf(got)) != a.Val {
				t.Fatalf("%q: %s is %q, the library has %q", src, a.Key, tok.Value(a.Key), a.Val)
			}
		}
	}
}

var fragments = []string{
	"<", "</", ">", "/>", "/", "<!", "<!--", "-->", "--!>", "<?", "<![CDATA[", "]]>", "<!doctype", "-", "!", "]", "a", "B", " ", "\n", "=", `"`, "'",
	"&amp;", "&lt", "&#x41", "&not", "<p", "<svg>", "<title>", "</title", "<script>", "</SCRIPT>", "<style ", "</style>", "<plaintext>", "\x00",
}

func TestAgreesWithTokenizer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		compareWithTokenizer(t, []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 40).Draw(t, "src"), "")))
	})
}

func FuzzTokens(f *testing.F) {
	f.Add([]byte(strings.Join(fragments, "")))
	f.Add([]byte(`<!DOCTYPE html><a b=c d='e&amp;' f="g"/><!-- h --><svg><![CDATA[i]]></svg><textarea>j</textarea>`))
	f.Fuzz(func(t *testing.T, src []byte) { compareWithTokenizer(t, src) })
}

func TestDepth(t *testing.T) {
	for _, c := range []struct {
		src, want string
		xml       bool
	}{
		{"<body><ul><li>a<br><li><style>b</style></ul>c", "00122123200", false},
		{"<table><td>a</table>", "0340", false},
		{"<a><b/>c</a>", "0110", true},
	} {
		scanner := NewScanner([]byte(c.src), c.xml)
		got := ""
		for scanner.Next() {
			got += string(rune('0' + scanner.Token.Depth))
		}
		scanner.Release()
		if got != c.want {
			t.Errorf("%s: depths %s, want %s", c.src, got, c.want)
		}
	}
}
