package imapbatch

import (
	"path/filepath"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	. "github.com/relink/relink/internal/testenv"
)

func writeBuckets(t *testing.T, buckets map[string]map[string]string) string {
	path := filepath.Join(t.TempDir(), "state")
	db, err := bbolt.Open(path, 0o600, nil)
	Must(t, err)
	Must(t, db.Update(func(tx *bbolt.Tx) error {
		for name, entries := range buckets {
			bucket, err := tx.CreateBucket([]byte(name))
			Must(t, err)
			for key, value := range entries {
				Must(t, bucket.Put([]byte(key), []byte(value)))
			}
		}
		return nil
	}))
	Must(t, db.Close())
	return path
}

// State files and exported names hold these hashes, so never edit them.
func TestStoredHashes(t *testing.T) {
	if got := sumOf([]byte("Subject: a\r\nContent-Type: text/html\r\n\r\n<a href=x>b</a>")); got != "4ab63aeeb8f22b1e7f504c62ff75047f" {
		t.Errorf("got sum %s", got)
	}
	for message, want := range map[string]string{
		"Subject: a\r\nMessage-ID: <a@b>\r\n\r\n":   sumOf([]byte("a@b")),
		"message-id :\n\t<a@b> \nMessage-ID: <c@d>": sumOf([]byte("a@b")),
		"Subject: a\r\n\r\nMessage-ID: <a@b>\r\n":   "",
	} {
		if got := keyOf([]byte(message)); got != want {
			t.Errorf("%q has the key %q", message, got)
		}
	}
}

func TestRefusesOtherFiles(t *testing.T) {
	for want, path := range map[string]string{
		"newer relink":     writeBuckets(t, map[string]map[string]string{"relink": {"version": "3"}}),
		"another program":  writeBuckets(t, map[string]map[string]string{"other": nil}),
		"is no state file": Write(t, filepath.Join(t.TempDir(), "notes"), "some text"),
	} {
		before := string(Read(t, path))
		if _, err := openState(path); err == nil || !strings.Contains(err.Error(), want) || string(Read(t, path)) != before {
			t.Errorf("got %v, want mention of %q and the file unchanged", err, want)
		}
	}
}
