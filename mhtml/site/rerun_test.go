package site_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/site"
)

// secret is a message with a year, a label and a file of its own.
func secret() string {
	body := Multipart("mixed", text("Secret words"), attachment("plan.txt", "text/plain", "Secret plan"))
	return letter(800, "Secret subject", body, "X-Gmail-Labels: Secret label")
}

// rerun writes a site over an earlier one, whatever fails.
func rerun(t *testing.T, folder string, inputs ...string) (site.Leftovers, error) {
	t.Helper()
	in := mailbox.Open(inputs, nil)
	writer, err := site.NewWriter(in, folder, nil)
	Must(t, err)
	summary, err := mailbox.Run(t.Context(), in.Messages(), writer.Work, writer, nil)
	Must(t, err)
	return writer.Commit(t.Context(), summary.Failed == 0)
}

// namesWith returns the names of a site's files that hold a text.
func namesWith(t *testing.T, folder, text string) []string {
	t.Helper()
	files := filesOf(t, folder)
	maps.DeleteFunc(files, func(_, content string) bool { return !strings.Contains(content, text) })
	return slices.Sorted(maps.Keys(files))
}

func TestRerunLeavesNothingOfDeletedMail(t *testing.T) {
	folder := siteOf(t, slices.Concat(notes(320), garden(), []string{secret()})...)
	before := filesOf(t, folder)
	left, err := rerun(t, folder, writeMbox(t, notes(3)...))
	Must(t, err)
	after := filesOf(t, folder)
	if !maps.Equal(after, filesOf(t, siteOf(t, notes(3)...))) {
		t.Errorf("the site differs from a fresh one: %q", slices.Sorted(maps.Keys(after)))
	}
	if left.Removed != len(before)-len(after) || left.Spared > 0 || left.Foreign != nil {
		t.Errorf("%d files became %d, and the leftovers are %+v", len(before), len(after), left)
	}
	if _, err := os.Stat(filepath.Join(folder, "messages", "2022")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the empty folder of a year gives %v", err)
	}
}

func TestRerunRemovesOnlyWhatItWrote(t *testing.T) {
	folder := siteOf(t, append(notes(3), secret())...)
	replaced := namesWith(t, folder, "Secret plan")[0]
	own := []string{replaced, "robots.txt", "files/" + strings.Repeat("0", 32) + ".png", "messages/2022/" + strings.Repeat("0", 20) + ".html"}
	for _, name := range own {
		Write(t, filepath.Join(folder, name), "Mine")
	}
	left, err := rerun(t, folder, writeMbox(t, notes(3)...))
	Must(t, err)
	slices.Sort(own)
	if kept := namesWith(t, folder, "Mine"); !slices.Equal(kept, own) || !slices.Equal(left.Foreign, []string{replaced}) {
		t.Errorf("%q stay, and the leftovers are %+v", kept, left)
	}
	if names := namesWith(t, folder, "Secret"); names != nil {
		t.Errorf("the message is still in %q", names)
	}
}

func TestRerunRemovesNoInput(t *testing.T) {
	attached := letter(9, "Attached", text("Inner words"))
	folder := siteOf(t, append(notes(3), letter(8, "Outer", attachment("a.eml", "message/rfc822", attached)))...)
	saved := namesWith(t, folder, "Inner words")[0]
	left, err := rerun(t, folder, writeMbox(t, notes(3)...), filepath.Join(folder, saved))
	Must(t, err)
	if _, stays := filesOf(t, folder)[saved]; !stays || !slices.Equal(left.Foreign, []string{saved}) {
		t.Errorf("%s stays: %v, and the leftovers are %+v", saved, stays, left)
	}
}

func TestManifestLeadsNowhereElse(t *testing.T) {
	folder := siteOf(t, notes(3)...)
	outside := Write(t, filepath.Join(filepath.Dir(folder), "outside"), "Mine")
	manifest := filepath.Join(folder, "relink-files.txt")
	line := fmt.Sprintf("%08x ", crc32.ChecksumIEEE([]byte("Mine")))
	Write(t, manifest, string(Read(t, manifest))+line+"../outside\n"+line+outside+"\n"+line+"\ndamage\n")
	left, err := rerun(t, folder, writeMbox(t, notes(3)...))
	Must(t, err)
	if left.Removed > 0 || string(Read(t, outside)) != "Mine" {
		t.Errorf("the leftovers are %+v", left)
	}
}

func TestRerunWithAFailureSparesMessages(t *testing.T) {
	folder := siteOf(t, append(notes(3), secret())...)
	input := writeMbox(t, notes(3)...)
	left, err := rerun(t, folder, input, filepath.Join(t.TempDir(), "missing.mbox"))
	Must(t, err)
	if names := namesWith(t, folder, "Secret"); left.Spared != 2 || len(names) != 2 {
		t.Errorf("the message is in %q, and the leftovers are %+v", names, left)
	}
	left, err = rerun(t, folder, input)
	Must(t, err)
	if names := namesWith(t, folder, "Secret"); left.Spared > 0 || names != nil {
		t.Errorf("after a whole run the message is in %q, and the leftovers are %+v", names, left)
	}
}

func TestOtherSiteIsNotReplaced(t *testing.T) {
	folder := siteOf(t, secret())
	before := filesOf(t, folder)
	for _, input := range []string{writeMbox(t, notes(3)...), t.TempDir()} {
		_, err := rerun(t, folder, input)
		if !errors.Is(err, site.ErrOtherSite) || !maps.Equal(filesOf(t, folder), before) {
			t.Errorf("%s gives %v", input, err)
		}
	}
}
