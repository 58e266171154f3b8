package rewrite_test

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/relink/relink/rewrite"
)

func checkResolves(t *testing.T, resolve func(base, ref string) string, base string, want map[string]string) {
	t.Helper()
	for ref, url := range want {
		got := resolve(base, ref)
		if got != url {
			t.Errorf("%q against %q: got %q, want %q", ref, base, got, url)
		}
	}
}

func TestResolveRFC3986Section5_4(t *testing.T) {
	checkResolves(t, rewrite.ResolveStrict, "http://a/b/c/d;p?q", map[string]string{
		"g:h": "g:h", "g": "http://a/b/c/g", "./g": "http://a/b/c/g", "g/": "http://a/b/c/g/", "/g": "http://a/g",
		"//g": "http://g", "?y": "http://a/b/c/d;p?y", "g?y": "http://a/b/c/g?y", "#s": "http://a/b/c/d;p?q#s",
		"g#s": "http://a/b/c/g#s", "g?y#s": "http://a/b/c/g?y#s", ";x": "http://a/b/c/;x", "g;x": "http://a/b/c/g;x",
		"g;x?y#s": "http://a/b/c/g;x?y#s", "": "http://a/b/c/d;p?q", ".": "http://a/b/c/", "./": "http://a/b/c/",
		"..": "http://a/b/", "../": "http://a/b/", "../g": "http://a/b/g", "../..": "http://a/", "../../": "http://a/",
		"../../g": "http://a/g", "../../../g": "http://a/g", "../../../../g": "http://a/g", "/./g": "http://a/g",
		"/../g": "http://a/g", "g.": "http://a/b/c/g.", ".g": "http://a/b/c/.g", "g..": "http://a/b/c/g..",
		"..g": "http://a/b/c/..g", "./../g": "http://a/b/g", "./g/.": "http://a/b/c/g/", "g/./h": "http://a/b/c/g/h",
		"g/../h": "http://a/b/c/h", "g;x=1/./y": "http://a/b/c/g;x=1/y", "g;x=1/../y": "http://a/b/c/y",
		"g?y/./x": "http://a/b/c/g?y/./x", "g?y/../x": "http://a/b/c/g?y/../x", "g#s/./x": "http://a/b/c/g#s/./x",
		"g#s/../x": "http://a/b/c/g#s/../x", "http:g": "http:g",
	})
}

// The rows are those of part 5 of Roy Fielding's tests of relative URLs.
func TestResolveTripleSlash(t *testing.T) {
	checkResolves(t, rewrite.Resolve, "http:///s//a/b/c", map[string]string{
		"g:h": "g:h", "g": "http:///s//a/b/g", "./g": "http:///s//a/b/g", "g/": "http:///s//a/b/g/", "/g": "http:///g",
		"//g": "http://g", "//g/x": "http://g/x", "///g": "http:///g", "./": "http:///s//a/b/", "../": "http:///s//a/",
		"../g": "http:///s//a/g", "../../": "http:///s//", "../../g": "http:///s//g", "../../../g": "http:///s/g",
		"../../../../g": "http:///g",
	})
}

func TestResolveKeepsBytes(t *testing.T) {
	checkResolves(t, rewrite.Resolve, "HTTP://Host.example", map[string]string{
		"100%.png": "HTTP://Host.example/100%.png", "a b/é%2F": "HTTP://Host.example/a b/é%2F", "x?#": "HTTP://Host.example/x?#",
		"data:text/plain,a/../b": "data:text/plain,a/../b", "https://o/a/../b": "https://o/b", "1:2": "HTTP://Host.example/1:2",
	})
	checkResolves(t, rewrite.Resolve, "", map[string]string{"../a": "../a"})
}

func TestResolveBackslashes(t *testing.T) {
	checkResolves(t, rewrite.Resolve, `file://C:\d\p.htm`, map[string]string{`i\..\a.png?x\y`: `file://C:/d/a.png?x\y`, `x:a\b`: `x:a\b`})
	checkResolves(t, rewrite.Resolve, "ftp://h/d/", map[string]string{`a\b`: `ftp://h/d/a\b`})
	checkResolves(t, rewrite.ResolveStrict, "http://h/d/", map[string]string{`a\b`: `http://h/d/a\b`})
}

func TestCanBeBase(t *testing.T) {
	for url, want := range map[string]bool{
		"https://h": true, "file:///a": true, "a/b": false, "cid:/a": false, "about:blank": false, "JavaScript://%0a": false, "data:/": false,
	} {
		got := rewrite.CanBeBase(url)
		if got != want {
			t.Errorf("CanBeBase(%q) = %v", url, got)
		}
	}
}

func FuzzResolve(f *testing.F) {
	f.Add("a/b;c?d", "../x/./y?z#w")
	f.Add(`/\//.`, `//h\..`)
	plain := regexp.MustCompile(`^/?([a-z.]+/)*[a-z.]*(\?[a-z]+)?$`)
	f.Fuzz(func(t *testing.T, path, ref string) {
		base := "http://host/" + path
		got := rewrite.Resolve(base, ref)
		if rewrite.Scheme(got) == "" {
			t.Fatalf("%q is not absolute", got)
		}
		if !plain.MatchString(ref) || !plain.MatchString(path) || strings.HasPrefix(path, "/") || ref == "" || ref[0] == '?' {
			return
		}
		again := rewrite.Resolve(base, got)
		if again != got {
			t.Fatalf("%q resolves further to %q", got, again)
		}
		b, _ := url.Parse(base)
		r, _ := url.Parse(ref)
		want := b.ResolveReference(r).String()
		if got != want {
			t.Fatalf("got %q, net/url gets %q", got, want)
		}
	})
}
