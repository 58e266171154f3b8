package sanitize

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/relink/relink/rewrite/internal/markup"
)

// These read CSS without the lexer that the sanitizer uses.
var (
	cssString   = regexp.MustCompile(`"(?:[^"\\\n]|\\[0-9a-f]+ )*"`)
	dataImage   = regexp.MustCompile(`(?i)url\("(data:|#)[^"]*"\)`)
	cssFunction = regexp.MustCompile(`([\w\\-]|\\[0-9a-f]+ |[^\x00-\x7f])+\(`)
	cssHazard   = regexp.MustCompile(`(?i)['"]|/\*|@import|<[^ ]|image-set\([^;]*\x01`)
	safeHref    = regexp.MustCompile(`(?i)^(#|https?://)`)
)

func checkCSS(css string) error {
	bare := cssString.ReplaceAllString(strings.NewReplacer(`type("`, `type(" `).Replace(dataImage.ReplaceAllString(css, " ")), "\x01")
	bare = regexp.MustCompile(`(?i)type\([^)]*\)`).ReplaceAllString(bare, "")
	found := cssHazard.FindString(bare)
	if found != "" && !strings.Contains(found, ")") {
		return fmt.Errorf("CSS holds %q", found)
	}
	for _, call := range cssFunction.FindAllString(bare, -1) {
		name := strings.ToLower(strings.TrimSuffix(call, "("))
		if name == "url" || name == "expression" || name == "src" || name == "attr" || name == "image" {
			return fmt.Errorf("CSS calls %s", call)
		}
	}
	return nil
}

func isAllowedElement(name string) bool {
	scanner := markup.NewScanner([]byte("<table><"+name+">"), false)
	scanner.Next()
	scanner.Next()
	others := []string{"html", "head", "body", "style", "select", "option", "optgroup", "textarea"}
	return allowedElements().For(&scanner.Token).name == name || slices.Contains(others, name)
}

func isSafeHref(href string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(href), ":")
	return safeHref.MatchString(href) || isLinkScheme(scheme)
}

func checkAttribute(a html.Attribute) error {
	switch {
	case a.Key == "style":
		return checkCSS(a.Val)
	case a.Key == "href" && isSafeHref(a.Val), a.Key == "usemap" && strings.HasPrefix(a.Val, "#"),
		a.Key == "target" && a.Val == "_blank", a.Key == "rel" && a.Val == "noopener noreferrer":
		return nil
	case isPlainAttribute([]byte(a.Key)), strings.HasPrefix(a.Key, "data-"),
		slices.Contains([]string{"class", "id", "name", "headers", "disabled"}, a.Key):
		return nil
	case a.Key == "src" || a.Key == "poster" || a.Key == "background" || a.Key == "srcset":
		for candidate := range strings.SplitSeq(a.Val, ", ") {
			if !strings.HasPrefix(strings.ToLower(candidate), "data:") {
				return fmt.Errorf("%s loads %q", a.Key, candidate)
			}
		}
		return nil
	}
	return fmt.Errorf("attribute %s=%q", a.Key, a.Val)
}

// checkReparsed parses the output as a browser would, with scripting on and off, and holds it against the allowlist.
func checkReparsed(src []byte) error {
	page, err := HTML(src, nil)
	if err != nil {
		return nil // Past a limit there is no output.
	}
	var out bytes.Buffer
	_, err = page.WriteTo(&out)
	if err != nil || !utf8.Valid(out.Bytes()) {
		return fmt.Errorf("the output is not UTF-8 (%w)", err)
	}
	for _, scripting := range []bool{true, false} {
		root, err := html.ParseWithOptions(bytes.NewReader(out.Bytes()), html.ParseOptionEnableScripting(scripting))
		if err != nil {
			return nil // The parser refuses deep documents.
		}
		for n := range root.Descendants() {
			if err := checkNode(n); err != nil {
				return fmt.Errorf("%w in %s", err, &out)
			}
		}
	}
	return nil
}

func checkNode(n *html.Node) error {
	switch {
	case n.Type == html.TextNode && n.Parent.Data == "style":
		return checkCSS(n.Data)
	case n.Type == html.TextNode || n.Type == html.DoctypeNode || n.Data == "meta" && n.Parent.Data == "head" && isOwnMeta(n):
		return nil
	case n.Namespace == "svg" && inlineSVGElements()[strings.ToLower(n.Data)] != "":
		return checkSVGAttributes(n)
	case n.Type != html.ElementNode || n.Namespace != "" || !isAllowedElement(n.Data):
		return fmt.Errorf("node %q", n.Data)
	}
	for _, a := range n.Attr {
		if err := checkAttribute(a); err != nil {
			return err
		}
	}
	return nil
}

func isOwnMeta(n *html.Node) bool {
	return n.Attr[0].Key == "charset" || n.Attr[0].Key == "name" && n.Attr[0].Val == "color-scheme"
}

func checkSVGAttributes(n *html.Node) error {
	for _, a := range n.Attr {
		switch {
		case a.Key == "href" && strings.HasPrefix(strings.ToLower(a.Val), "data:") && takesSVGImage(n.Data):
		case a.Key == "href" && takesSVGImage(n.Data) && !strings.HasPrefix(a.Val, "#"):
			return fmt.Errorf("%s loads %q", n.Data, a.Val)
		case inlineSVGAttributes()[strings.ToLower(a.Key)] != "":
			if strings.Contains(strings.ReplaceAll(strings.ToLower(a.Val), "url(#", ""), "url(") {
				return fmt.Errorf("%s loads %q", a.Key, a.Val)
			}
		default:
			if err := checkAttribute(a); err != nil {
				return err
			}
		}
	}
	return nil
}

var fragments = []string{
	"<svg>", "</svg>", "<math>", "<mtext>", "<mglyph>", "<foreignObject>", "<noscript>", "</noscript>", "<style>", "</style>", "<table>",
	"<image href=//e>", "<rect fill=url(//e)>", "<option>", "<input ", "<select>", "<template>", "<xmp>", "<title>", "<textarea>", "<form>", "</form>", "<!--", "-->", "<![CDATA[", "]]>", "<script>", "<body ",
	"<img src=//e onerror=x>", `<p title="`, `<p style="`, `">`, "<a href=", "javascript:", "<img srcset=", "data:,", "<", ">", "&lt;", "&quot;",
	"a{", "}", "background:", "--x:", "url(", `u\72l(`, "//e", ")", "(", "image-set(", "var(--x)", "'", `"`, `\`, "/*", "*/", ";", "@import", "@media", " ", "\n", "\x00",
}

func TestReparsedOutputIsAllowed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"", "<style>a{background:", `<p style="background:`}).Draw(t, "start")
		if err := checkReparsed([]byte(start + strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 25).Draw(t, "src"), "") + `">`)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestTheCheckSeesHazards(t *testing.T) {
	for _, css := range []string{`a:url("//e")`, `a:image-set("//e" 1x)`, `@import "x"`, `a:'`, `</style`} {
		if checkCSS(css) == nil {
			t.Errorf("%s passes", css)
		}
	}
}

func FuzzHTML(f *testing.F) {
	f.Add([]byte(strings.Join(fragments, "")))
	f.Add([]byte(`<style>@media (a<1px){a[b="c"]{background:image-set("d" type("e")),u\72l(data:f);--g:h}}</style><a href=#a style=color:red><img srcset="data:, 1x">`))
	f.Fuzz(func(t *testing.T, src []byte) {
		if err := checkReparsed(src); err != nil {
			t.Fatal(err)
		}
	})
}
