package imapbatch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
)

// The export is read back by Dovecot, as a user's own Maildir.
func TestExport(t *testing.T) {
	t.Parallel()
	server := NewDovecot(t, "")
	u := newUser(t, server)
	dir := filepath.Join(t.TempDir(), "Maildir")
	export := func() *report {
		job := u.jobOn("Box", Export)
		job.ExportDir = dir
		return u.run(job)
	}
	u.add("Box", samples...)
	if got := export(); got.counts[Copied] != 4 {
		t.Errorf("got %+v", got)
	}
	for name, upset := range map[string]func(){
		"a lost state": u.loseState,
		"a replace":    func() { u.run(withPolicy(u.jobOn("Box", Replace), moving(t))) },
		"new UIDs": func() {
			Must(t, u.client.Delete("Box").Wait())
			u.add("Box", samples[1], samples[0], samples[2], samples[3])
		},
	} {
		upset()
		if got := export(); got.counts[Copied] != 0 || got.counts[AlreadyThere] == 0 {
			t.Errorf("after %s: got %+v", name, got)
		}
	}

	u.add("Exported")
	folder := filepath.Join(server.Home, "mail", u.account.User, "Maildir", ".Exported")
	for _, path := range append(Glob(t, filepath.Join(dir, "cur", "*")), filepath.Join(dir, "dovecot-keywords")) {
		content := string(Read(t, path))
		if strings.Contains(content, "\r") {
			t.Errorf("%s has CRLF line ends", path)
		}
		info, err := os.Stat(path)
		Must(t, err)
		target := Write(t, filepath.Join(folder, strings.TrimPrefix(path, dir)), content)
		Must(t, os.Chtimes(target, info.ModTime(), info.ModTime()))
	}
	u.expect("Exported", fixed(t, samples...)...)
}

func TestLineFeeds(t *testing.T) {
	const start = "Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: binary\r\n\r\n"
	const binary = "\x89PNG\r\n\x1a\n"
	got := string(withLineFeeds([]byte(start + binary + "\r\n--b\r\n\r\nodd\r\r\n--b--\r\n")))
	if want := strings.ReplaceAll(start, "\r", "") + binary + "\n--b\n\nodd\r\r\n--b--\n"; got != want {
		t.Errorf("got %q", got)
	}
}
