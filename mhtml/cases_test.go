package mhtml_test

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/scanopts"
	"github.com/relink/relink/rewrite"
)

// expectation is the NAME.json beside each NAME.eml. A reference's result is
// "=" for unchanged, "@N" for a cid: URL of the Nth leaf, or a URL.
type expectation struct {
	Flags     []string
	Documents []struct {
		Leaf  int
		Codec string
		Refs  []struct {
			At          int
			Value, Want string
		}
	}
}

func (e *expectation) flag(name string) string {
	if i := slices.Index(e.Flags, name); i >= 0 {
		return e.Flags[min(i+1, len(e.Flags)-1)]
	}
	return ""
}

func textOf(p *mhtml.Part) string {
	text, charset := rewrite.Decode(p.Body(), rewrite.SyntaxHTML, scanopts.Of(p))
	if charset == "utf-16le" { // The offsets count its byte order mark.
		return "\ufeff" + string(text)
	}
	return string(text)
}

// plain undoes the escaping that a place may need.
var plain = strings.NewReplacer("&amp;", "&", "&quot;", `"`, "&#39;", "'")

func TestCases(t *testing.T) {
	for _, path := range Glob(t, SamplePath("cases/*.eml")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want expectation
			Must(t, json.Unmarshal(Read(t, strings.TrimSuffix(path, "eml")+"json"), &want))
			policy := mhtml.ToCID
			if want.flag("--to") == "absolute" {
				policy = mhtml.ToAbsolute
			}
			in := parse(t, Read(t, path), &mhtml.Options{Base: want.flag("--base"), Strict: want.flag("--strict") != ""})
			out, err := in.Rewrite(policy)
			Must(t, err)
			before, after := leaves(in), leaves(parse(t, out.Bytes(), nil))
			expected := make([]string, len(before))
			for i, p := range before {
				expected[i] = textOf(p)
			}
			for _, d := range want.Documents {
				text := []rune(expected[d.Leaf-1])
				for _, ref := range slices.Backward(d.Refs) {
					if ref.Want != "=" {
						text = slices.Replace(text, ref.At, ref.At+len([]rune(ref.Value)), []rune(spell(ref.Want, after))...)
					}
				}
				expected[d.Leaf-1] = string(text)
			}
			for i, p := range after {
				if got := textOf(p); plain.Replace(got) != plain.Replace(expected[i]) {
					t.Errorf("leaf %d\n got %s\nwant %s", i+1, got, expected[i])
				}
			}
		})
	}
}

func spell(want string, leaves []*mhtml.Part) string {
	number, fragment, _ := strings.Cut(strings.TrimPrefix(want, "@"), "#")
	leaf, err := strconv.Atoi(number)
	if err != nil {
		return want
	}
	return strings.TrimSuffix("cid:"+url.PathEscape(leaves[leaf-1].ContentID)+"#"+fragment, "#")
}
