package rewrite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/relink/relink/rewrite"
)

// Each probe holds a reference only in HTML or only in SVG, and %d makes it unique.
var probes = []string{"<img src=p%d>", "<q cite=p%d>", "<use href=p%d />", "<a href=p%d>", "<link href=p%d>"}

// liveProbes returns the probes that x/net/html's parser takes for references.
func liveProbes(t fataler, src string) (live []string) {
	root, err := html.ParseWithOptions(strings.NewReader(src), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatalf("parse %q: %v", src, err)
	}
	for n := range root.Descendants() {
		for _, a := range n.Attr {
			if isProbe(a.Val) && (n.Namespace == "" && n.Data != "use" || n.Namespace == "svg" && a.Key == "href") {
				live = append(live, a.Val)
			}
		}
	}
	slices.Sort(live)
	return slices.Compact(live)
}

func isProbe(value string) bool {
	return len(value) > 1 && value[0] == 'p' && strings.Trim(value[1:], "0123456789") == ""
}

func compareWithParser(t fataler, src string) {
	t.Helper()
	var found []string
	for _, ref := range scan(t, src, rewrite.SyntaxHTML).Refs {
		if isProbe(ref.Value) {
			found = append(found, ref.Value)
		}
	}
	slices.Sort(found)
	live := liveProbes(t, src)
	if strings.Contains(strings.ToLower(src), "<frameset") { // It can discard a body that was already read.
		found = slices.DeleteFunc(found, func(p string) bool { return !slices.Contains(live, p) })
	}
	if !slices.Equal(found, live) {
		t.Fatalf("%q: found %v, the parser has %v", src, found, live)
	}
}

func TestAgreesWithParser(t *testing.T) {
	names := strings.Fields(`svg svg svg math foreignObject desc mi annotation-xml g title style textarea script p div span b i a nobr
		li ul dd h1 h2 button form object table caption colgroup col tbody tr td select option ruby rt noscript`)
	rapid.Check(t, func(t *rapid.T) {
		var src strings.Builder
		src.WriteString("<body>")
		for i := range rapid.IntRange(1, 30).Draw(t, "length") {
			name := rapid.SampledFrom(names).Draw(t, "name")
			switch rapid.IntRange(0, 7).Draw(t, "kind") {
			case 0, 1:
				src.WriteString("</" + name + ">")
			case 2:
				fmt.Fprintf(&src, rapid.SampledFrom(probes).Draw(t, "probe"), i)
			case 3:
				src.WriteString("x")
			default:
				src.WriteString("<" + name + ">")
			}
		}
		compareWithParser(t, src.String()+"<use href=p99 />")
	})
}

func TestAgreesWithParserOnHTML5Lib(t *testing.T) {
	corpus := os.Getenv("RELINK_CORPUS")
	if corpus == "" {
		t.Skip("RELINK_CORPUS is not set")
	}
	files, _ := filepath.Glob(filepath.Join(corpus, "html5lib", "tree-construction", "*.dat"))
	if len(files) == 0 {
		t.Fatal("the corpus has no html5lib tests")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, test := range strings.Split(string(data), "#data\n")[1:] {
			src, _, _ := strings.Cut(test, "\n#errors")
			for i, c := range src {
				if c == '>' {
					compareWithParser(t, src[:i+1]+fmt.Sprintf(probes[i%len(probes)], 1)+src[i+1:])
				}
			}
		}
	}
}
