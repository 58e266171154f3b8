//go:build linux

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/relink/relink/internal/testenv"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(sh|console|diff)\n(.*?)^```$")
	// These act on the clone itself.
	buildStep = regexp.MustCompile(`(?m)^(make|go install) .*$`)
	localLink = regexp.MustCompile(`\]\(([^):#]+)[)#]`)
)

// viewOnce stops the viewer as soon as it has printed its address.
const viewOnce = `view() { exec 3< <(exec relink view "$@"); read -r -u 3; kill $!; wait $!; }; `

func TestDocs(t *testing.T) {
	pages, err := filepath.Glob(projectRoot + "/docs/*.md")
	testenv.Must(t, err)
	for _, page := range append(pages, projectRoot+"/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			testenv.Must(t, err)
			for _, link := range localLink.FindAllSubmatch(text, -1) {
				_, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1])))
				testenv.Must(t, err)
			}
			shell := newDocShell(t)
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				checkBlock(t, shell, block[1], block[2])
			}
		})
	}
}

func checkBlock(t *testing.T, shell func(string) string, kind, text string) {
	switch kind {
	case "sh":
		shell(buildStep.ReplaceAllString(text, ""))
	case "console":
		command, want, _ := strings.Cut(strings.TrimPrefix(text, "$ "), "\n")
		if got := shell(command); got != want {
			t.Errorf("%s prints\n%s", command, got)
		}
	case "diff":
		before, after := shell("cat testdata/message.eml"), shell("relink rewrite testdata/message.eml")
		for line := range strings.Lines(text) {
			if strings.Contains(before, line[1:]) != (line[0] != '+') || strings.Contains(after, line[1:]) != (line[0] != '-') {
				t.Errorf("the rewrite does not do %s", line)
			}
		}
	}
}

// newDocShell returns a function that runs commands beside a copy of the samples, with a server in place of the examples' own.
func newDocShell(t *testing.T) func(script string) string {
	folder := t.TempDir()
	testenv.Must(t, copySamples(folder))
	server, stop := startIMAP(t.Fatal)
	t.Cleanup(stop)
	adapt := strings.NewReplacer("go run ./cmd/relink", "relink", "imaps://me@mail.example.org", "imap://me@"+server, "relink view", "view")
	return func(script string) string {
		if strings.Contains(script, "| parallel") {
			testenv.Program(t, "parallel")
		}
		var stderr bytes.Buffer
		shell := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", viewOnce+adapt.Replace(script))
		shell.Dir, shell.Stderr = folder, &stderr
		shell.Env = append(os.Environ(), "HOME="+folder, "XDG_STATE_HOME="+folder, "RELINK_IMAP_PASSWORD=me-secret")
		out, err := shell.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, &stderr)
		}
		return strings.ReplaceAll(string(out), "\r\n", "\n")
	}
}
