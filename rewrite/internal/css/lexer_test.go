package css

import (
	"strings"
	"testing"

	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/css"
	"pgregory.net/rapid"
)

func TestPlainURLsAreTheLibrarysTokens(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "a", strings.Repeat("b", 2046), ")", ")", `"`, "'", "(", " ", "\n", `\`, "\x7f", "é"})
	rapid.Check(t, func(t *rapid.T) {
		text := "url(" + strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "value"), "") + ")x"
		length := plainURLLength([]byte(text))
		kind, data := lex.NewLexer(parse.NewInputString(text)).Next()
		if length > 0 && (kind != lex.URLToken || len(data) != length) {
			t.Fatalf("%q: length %d, but the library has %v %q", text, length, kind, data)
		}
	})
	for _, plain := range []string{"url(a)", `url("a b")`, "url('" + strings.Repeat("b", 5000) + "')"} {
		if plainURLLength([]byte(plain+";")) != len(plain) {
			t.Errorf("%.20s is not plain", plain)
		}
	}
}
