package sanitize

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/relink/relink/rewrite"
)

// hosts are pages that leave open, around the box, the elements that a stray tag would close.
var hosts = []string{
	`<div><div>BOX after</div>outside</div>`,
	`<section><ul><li><div>BOX after</div>outside</li></ul></section>`,
	`<table><tbody><tr><td><dl><dd>BOX after</dd></dl></td><td>outside</td></tr></tbody></table>`,
	`<h1><span><blockquote><details>BOX after</details></blockquote></span>outside</h1>`,
}

// treeAroundBox parses a page, and writes it again with the box emptied.
func treeAroundBox(page string) (string, error) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "", err
	}
	for n := range root.Descendants() {
		if n.Data == "section" && len(n.Attr) > 0 {
			n.FirstChild = nil
			n.LastChild = nil
			break
		}
	}
	var out strings.Builder
	err = html.Render(&out, root)
	return out.String(), err
}

// checkBox holds the host's tree around a sanitized box against its tree around an empty one.
func checkBox(src []byte, xhtml bool) error {
	page, err := HTML(src, &Options{Scope: "s", XHTML: xhtml})
	if err != nil {
		return nil //nolint:nilerr // Past a limit there is no output.
	}
	box := string(bytes.Join(page.Box(), nil))
	if strings.Contains(box+string(page.Styles), placeholderMark) {
		return fmt.Errorf("the input made a placeholder in %q", box)
	}
	start, _, _ := strings.Cut(box, ">")
	for _, host := range hosts {
		want, _ := treeAroundBox(strings.Replace(host, "BOX", start+"></section>\n", 1))
		got, err := treeAroundBox(strings.Replace(host, "BOX", box, 1))
		if err == nil && got != want { // The parser refuses deep documents.
			return fmt.Errorf("%s\nmakes the page %s", page.Body, got)
		}
	}
	return nil
}

func tagSoup() []string {
	soup := []string{"x", " ", "\x00", strings.Repeat("<div>", 7), strings.Repeat("</div>", 7), "<table><td>", "<svg><a>", "<input>"}
	for name := range strings.FieldsSeq(`a b blockquote body br button caption col colgroup dd details div dl dt font foreignObject form h1 h2
		li marquee math nobr object option p relink-body rt ruby section select span svg table tbody td template textarea th thead tr ul`) {
		soup = append(soup, "<"+name+">", "</"+name+">")
	}
	return soup
}

func TestNoTagLeavesTheBox(t *testing.T) {
	soup := tagSoup()
	rapid.Check(t, func(t *rapid.T) {
		src := strings.Join(rapid.SliceOfN(rapid.SampledFrom(soup), 5, 40).Draw(t, "src"), "")
		xhtml := rapid.Bool().Draw(t, "xhtml")
		if xhtml {
			src = `<html xmlns="http://www.w3.org/1999/xhtml">` + strings.ReplaceAll(src, "<svg>", `<svg xmlns="http://www.w3.org/2000/svg">`)
		}
		if err := checkBox([]byte(src), xhtml); err != nil {
			t.Fatal(err)
		}
	})
}

// Spaces before its ">" make a tag unlike all others, and change nothing else.
func TestRepeatedTagsAreWrittenAsNewOnesWouldBe(t *testing.T) {
	soup := append(tagSoup(), "a < b", "</br>", "<xmp>", "</xmp>", "<style>", "</style>", "<o:p>", "<meta name=color-scheme content=dark>",
		"<TD width=600 class=a>", `<p title=">" style="color:red">`, `<p style="background:image-set('x' 1x)">`, "<img src=x>", "<td background=x>")
	rapid.Check(t, func(t *rapid.T) {
		few := rapid.SliceOfN(rapid.SampledFrom(soup), 2, 8).Draw(t, "few")
		repeated, unique := "x", "x"
		for i, piece := range rapid.SliceOfN(rapid.SampledFrom(few), 5, 40).Draw(t, "src") {
			repeated += piece
			if start, isTag := strings.CutSuffix(piece, ">"); isTag {
				piece = start + strings.Repeat("\t", i+1) + ">"
			}
			unique += piece
		}
		written := func(src string) string {
			var out strings.Builder
			opts := asFragment()
			opts.Load = func(ref rewrite.Ref, _ bool) (string, bool) {
				out.WriteString("load " + ref.Value + "\n")
				return "/p", true
			}
			page, err := HTML([]byte(src), opts)
			if err != nil {
				t.Fatal(err)
			}
			_, _ = page.WriteTo(&out)
			return strings.ReplaceAll(out.String(), "\t", "") // Raw text keeps the spaces.
		}
		if got, want := written(repeated), written(unique); got != want {
			t.Fatalf("%q\n got %s\nwant %s", repeated, got, want)
		}
	})
}

func FuzzBox(f *testing.F) {
	f.Add([]byte(strings.Join(tagSoup(), "")), false)
	f.Add([]byte(`<style>a:is(b,[c=d]){font:1px e,"f";animation:g}</style><body bgcolor=red><ruby><li><rt></li><b style="a:\0">`), false)
	f.Fuzz(func(t *testing.T, src []byte, xhtml bool) {
		if err := checkBox(src, xhtml); err != nil {
			t.Fatal(err)
		}
	})
}
