package relink_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
)

const module = "github.com/relink/relink/"

// layers is the table in docs/architecture.md, from the top down. A package belongs to the longest name that begins its path.
var layers = []string{
	"examples", "cmd/relink", "mhtml/site", "mhtml/imapbatch", "mhtml/mailbox", "mhtml/convert", "mhtml/render", "mhtml/content",
	"mhtml/embed", "mhtml/unpack", "mhtml", "mhtml/internal", "rewrite/sanitize", "rewrite/unwrap", "rewrite", "rewrite/internal", "internal",
}

func layerOf(path string) int {
	best := -1
	for i, layer := range layers {
		if strings.HasPrefix(path+"/", module+layer+"/") && (best < 0 || len(layer) > len(layers[best])) {
			best = i
		}
	}
	return best
}

// goList returns the words of each line that "go list" prints.
func goList(t *testing.T, args ...string) [][]string {
	out, err := exec.CommandContext(t.Context(), Program(t, "go"), append([]string{"list"}, args...)...).Output()
	Must(t, err)
	var lines [][]string
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func TestImportsPointDown(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		importer := line[0]
		for _, imported := range line[1:] {
			if !strings.HasPrefix(imported, module) {
				continue
			}
			isParent := strings.HasPrefix(importer, imported+"/internal/")
			if layerOf(importer) < 0 || layerOf(imported) < layerOf(importer) || isParent {
				t.Errorf("%s imports %s", importer, imported)
			}
		}
	}
}

func TestRewritingLinksCompilesInNoOtherJob(t *testing.T) {
	unwanted := []string{"imap", "bbolt", "mscfb", "plist", "pkcs7", "unpack", "markdown", "goldmark", "tiff", "ssrf"}
	for _, line := range goList(t, "-deps", "./mhtml", "./rewrite/...") {
		if slices.ContainsFunc(unwanted, func(name string) bool { return strings.Contains(line[0], name) }) {
			t.Errorf("a program that only rewrites links compiles in %s", line[0])
		}
	}
}
