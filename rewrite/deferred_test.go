package rewrite_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/relink/relink/rewrite"
)

// Without Visit the scanner puts off tree construction, which must not change what it finds.
func TestVisitChangesNoReference(t *testing.T) {
	names := strings.Fields(`table table table td td tr caption col colgroup form select head body frame frameset template svg math
		svg template g mi br font html script desc image a p b base style title textarea noscript plaintext`)
	const attributes = ` href=a src=b background=c action=d profile=e style="f:url(g)">`
	describe := func(t *rapid.T, src string, textLinks bool, visit func(*rewrite.Token)) []string {
		doc, err := rewrite.Scan([]byte(src), rewrite.SyntaxHTML, &rewrite.Options{Base: "http://h/", TextLinks: textLinks, Visit: visit})
		if err != nil {
			t.Fatal(err)
		}
		var refs []string
		for _, ref := range doc.Refs {
			refs = append(refs, fmt.Sprint(ref.Where(), ref.URL, ref.Span))
		}
		return refs
	}
	rapid.Check(t, func(t *rapid.T) {
		src := ""
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 16).Draw(t, "names") {
			src += rapid.SampledFrom([]string{"<" + name + attributes, "<" + name + ">", "<" + name + "/>", "</" + name + ">", "</" + name + ">", "<!---->www.t ", "{f:url(h)}"}).Draw(t, "form")
		}
		textLinks := rapid.Bool().Draw(t, "textLinks")
		with := describe(t, src, textLinks, func(*rewrite.Token) {})
		without := describe(t, src, textLinks, nil)
		if !slices.Equal(with, without) {
			t.Fatalf("%s holds %q, or with Visit %q", src, without, with)
		}
	})
}
