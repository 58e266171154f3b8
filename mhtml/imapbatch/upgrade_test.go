package imapbatch

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/rogpeppe/go-internal/txtar"
	"go.etcd.io/bbolt"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

// These tests go on from what release 0.1.0 left in testdata. Never make those files anew with a later one.

// oldSettings is what that release stored for its default flags.
const oldSettings = "434191342c527814"

// oldSamples are the originals. The last was under way when the release was cut off.
var oldSamples = []sample{oldSample(0), oldSample(0), oldSample(1), oldSample(2)}

func oldSample(n int) sample {
	id := ""
	if n > 0 {
		id = fmt.Sprintf("Message-ID: <%d@example.org>\r\n", n)
	}
	content := fmt.Sprintf("From: a@example.org\r\nSubject: m%d\r\n%sContent-Type: text/html\r\nContent-Location: http://example.org/\r\n\r\n"+
		"<a href=\"%[1]d.html\">m%[1]d</a> http://example.org/text\r\n", n, id)
	return sample{content, 1 + n, []imap.Flag{imap.FlagFlagged}}
}

// oldUser returns one of the accounts on a server of its own, with the state file.
func oldUser(t *testing.T, name string) *user {
	server := NewDovecot(t, "")
	archive, err := txtar.ParseFile(filepath.Join("testdata", "0.1.0-accounts.txtar"))
	Must(t, err)
	for _, file := range archive.Files {
		content := string(file.Data)
		if strings.HasPrefix(file.Name, "export/") {
			content = strings.ReplaceAll(content, "\n", "\r\n")
		}
		path := Write(t, filepath.Join(server.Home, file.Name), content)
		var n int
		if _, err := fmt.Sscanf(content, "From: a@example.org\nSubject: m%d", &n); err == nil {
			Must(t, os.Chtimes(path, oldSample(n).date(), oldSample(n).date()))
		}
		if filepath.Base(path) == "dovecot-uidlist" {
			for _, folder := range []string{"cur", "new", "tmp"} {
				Must(t, os.MkdirAll(filepath.Join(filepath.Dir(path), folder), 0o777))
			}
		}
	}
	// The server runs as another user.
	Must(t, filepath.WalkDir(filepath.Join(server.Home, "mail"), func(path string, _ fs.DirEntry, _ error) error {
		return os.Chmod(path, 0o777) //nolint:gosec // It is the test's own folder.
	}))
	u := logIn(t, server, name)
	unpackOldState(t, u.state, server)
	return u
}

// unpackOldState changes only the names of the journals, which hold the server's port and the export's folder.
func unpackOldState(t *testing.T, path string, server *IMAPServer) {
	unzipped, err := gzip.NewReader(bytes.NewReader(Read(t, filepath.Join("testdata", "0.1.0-state.db.gz"))))
	Must(t, err)
	content, err := io.ReadAll(unzipped)
	Must(t, err)
	db, err := bbolt.Open(Write(t, path, string(content)), 0o600, nil)
	Must(t, err)
	Must(t, db.Update(func(tx *bbolt.Tx) error {
		var names []string
		Must(t, tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
			names = append(names, string(name))
			return nil
		}))
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == string(metaBucket) }) {
			moved := regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllLiteralString(name, server.Address)
			moved = regexp.MustCompile(`export /.*`).ReplaceAllLiteralString(moved, "export "+filepath.Join(server.Home, "export"))
			bucket, err := tx.CreateBucketIfNotExists([]byte(moved))
			Must(t, err)
			Must(t, tx.Bucket([]byte(name)).ForEach(bucket.Put))
		}
		return nil
	}))
	Must(t, db.Close())
}

// laterJob has the old settings, but finds more links than that release did.
func (u *user) laterJob(mode Mode) Job {
	job := u.job(mode)
	job.Work = mailbox.Rewrite(mhtml.Compose(mhtml.ToCID, moving(u)), &mhtml.Options{TextLinks: true})
	job.Settings = oldSettings
	job.ExportDir = filepath.Join(u.server.Home, "export")
	return job
}

func stateVersionOf(t *testing.T, path string) (version string) {
	db, err := bbolt.Open(path, 0o600, nil)
	Must(t, err)
	Must(t, db.View(func(tx *bbolt.Tx) error {
		version = string(tx.Bucket(metaBucket).Get(versionKey))
		return nil
	}))
	Must(t, db.Close())
	return version
}

func TestOldCopyIsFinished(t *testing.T) {
	t.Parallel()
	u := oldUser(t, "copy")
	before := stateVersionOf(t, u.state)
	if got := u.run(u.laterJob(Copy)); got.Messages != 1 || got.counts["done before"] != 3 || got.text != "" {
		t.Errorf("got %+v", got)
	}
	u.expect("Out", fixed(t, oldSamples...)...)
	if after := stateVersionOf(t, u.state); before != "1" || after != "2" {
		t.Errorf("the format went from %s to %s", before, after)
	}
}

func TestOldReplaceIsFinished(t *testing.T) {
	t.Parallel()
	u := oldUser(t, "swap")
	if got := u.run(u.laterJob(Replace)); got.Messages != 1 || got.text != "" {
		t.Errorf("got %+v", got)
	}
	u.expect("INBOX", fixed(t, oldSamples...)...)
	u.expect(DefaultBackup, slices.Concat(oldSamples, oldSamples[:3])...)
}

// That release put the originals of both mailboxes into one backup.
func TestOldReplaceIsUndone(t *testing.T) {
	t.Parallel()
	for _, loseState := range []bool{false, true} {
		u := oldUser(t, "swap")
		if loseState {
			u.run(u.laterJob(Replace))
			u.loseState()
		}
		u.run(u.jobOn("Sent", Undo))
		u.expect("Sent", oldSamples[:3]...)
		for range 2 {
			u.run(u.jobOn("*", Undo))
		}
		u.expect("Sent", oldSamples[:3]...)
		u.expect("INBOX", oldSamples...)
		u.expect(DefaultBackup)
		if setAside := u.list(DefaultBackup + "/" + undoneName); loseState != (len(setAside) > 0) {
			t.Errorf("%d replacements were set aside", len(setAside))
		}
	}
}

func TestOldExportIsRecognized(t *testing.T) {
	t.Parallel()
	u := oldUser(t, "export")
	files := func() []string { return Glob(t, filepath.Join(u.server.Home, "export", "cur", "*")) }
	before := files()
	if got := u.run(u.laterJob(Export)); got.counts["done before"] != 3 {
		t.Errorf("with its state: got %+v", got)
	}
	u.loseState()
	if got := u.run(u.laterJob(Export)); got.counts[AlreadyThere] != 3 || !slices.Equal(files(), before) {
		t.Errorf("without its state: got %+v and %q", got, files())
	}
	u.run(u.job(Replace)) // It gives the messages new UIDs.
	if got := u.run(u.laterJob(Export)); got.counts[AlreadyThere] != 3 || len(files()) != 3 {
		t.Errorf("with new UIDs: got %+v and %q", got, files())
	}
}

// On a server with the prefix "INBOX.", that release took it for a level of a mailbox's name.
func TestOldNamesOnPrefixedServerAreKept(t *testing.T) {
	t.Parallel()
	u := newUser(t, NewDovecot(t, dovecotPrefixed))
	u.add("INBOX/Sent", fixed(t, samples[0])...)
	u.add("INBOX/Out/INBOX/Sent", fixed(t, samples[0])...)
	u.add("INBOX/Old/INBOX/Sent", samples[0])
	if got := u.run(u.jobOn("S*", Copy)); got.counts[AlreadyThere] != 1 {
		t.Errorf("got %+v", got)
	}
	job := u.jobOn("Sent", Undo)
	job.Backup = "INBOX.Old"
	u.run(job)
	u.expect("INBOX/Sent", samples[0])
}

func TestOldBackupGetsItsMarker(t *testing.T) {
	t.Parallel()
	u := newUser(t, NewDovecot(t, ""), fixed(t, samples[0])...)
	u.add("Old", samples[0])
	job := u.job(Replace)
	job.Backup = "Old"
	u.run(job)
	u.run(u.jobOn("*", Replace))
	u.expect("Old", samples[0])
}
