package unpack_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
)

func containerCorpus(tb testing.TB) []string {
	paths := Corpus(tb, "msg", "tnef", "webarchive")
	apple := filepath.Join(filepath.Dir(paths[0]), "..", "emlx")
	Must(tb, filepath.WalkDir(apple, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".emlx") {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestCorpus(t *testing.T) {
	for _, path := range containerCorpus(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			msg, err := unpack.ReadFile(path, nil)
			Must(t, err)
			expect(t, "outline once written", outline(written(t, msg).Top()), outline(msg.Top()))
			expect(t, "damaged .msg", hasDefect(msg, unpack.DamagedMSG), false)
			for _, p := range msg.Parts() {
				if p.MediaType != "text/html" || p.IsAttachment() {
					continue
				}
				text, err := p.Text()
				Must(t, err)
				expect(t, "RTF is left in the HTML", strings.Contains(text, `\htmlrtf`), false)
			}
			checkAnyInput(t, Read(t, path))
		})
	}
}

// A file that is cut off must never pass for a whole one.
func TestCutOffCorpus(t *testing.T) {
	read, total := 0, 0
	for _, path := range Corpus(t, "msg", "webarchive") {
		data := Read(t, path)
		total++
		msg, err := unpack.Parse(data[:len(data)/2], nil)
		if errors.Is(err, mhtml.ErrNotMIME) {
			continue
		}
		Must(t, err)
		read++
		if !hasDefect(msg, unpack.DamagedMSG) && !hasDefect(msg, unpack.DamagedWebArchive) {
			expect(t, path+" has no defect, so its outline", outline(msg.Top()), outline(parse(t, data).Top()))
		}
	}
	t.Logf("%d of %d halves gave a message", read, total)
	if read < total*3/4 {
		t.Error("that is too few")
	}
}
