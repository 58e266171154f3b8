package imapbatch

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"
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

// This is format 1 as released. It must keep opening, so never edit it.
func TestOpensFormat1(t *testing.T) {
	db, err := openState(writeBuckets(t, map[string]map[string]string{
		"relink": {"version": "1"},
		"me@host:993/INBOX\x00replace": {
			"header":           `{"source_validity":7,"target_validity":8,"settings":"s"}`,
			"\x00\x00\x00\x01": `{"stage":"finished","copy":9}`,
			"\x00\x00\x00\x02": `{"stage":"copied","copy":10}`,
			"\x00\x00\x01\x00": `{"stage":"sending","sum":"ab","date":5,"floor":9,"links":2,"strays":[{"sum":"cd","floor":4,"until":6}]}`,
		},
	}))
	Must(t, err)
	defer db.Close() //nolint:errcheck // It is a test.
	j, err := loadJournal(db, journalName(Account{User: "me", Address: "host:993"}, "INBOX", "replace"))
	Must(t, err)
	want := map[imap.UID]record{1: {Stage: finished, Copy: 9}, 2: {Stage: copied, Copy: 10}, 256: {sending, 0, "ab", 5, 9, 2, []stray{{"cd", 4, 6}}}}
	if !reflect.DeepEqual(j.records, want) || j.header != (journalHeader{7, 8, "s"}) {
		t.Errorf("got %+v, %+v", j.header, j.records)
	}
	// The journal's sums and an export's file names hold these hashes.
	message := []byte("Subject: a\r\nContent-Type: text/html\r\n\r\n<a href=x>b</a>")
	if got := sumOf(message) + " " + keyOf(message); got != "4ab63aeeb8f22b1e7f504c62ff75047f " {
		t.Errorf("got hashes %s", got)
	}
}

func TestRefusesOtherFiles(t *testing.T) {
	for want, path := range map[string]string{
		"newer relink":     writeBuckets(t, map[string]map[string]string{"relink": {"version": "2"}}),
		"another program":  writeBuckets(t, map[string]map[string]string{"other": nil}),
		"is no state file": Write(t, filepath.Join(t.TempDir(), "notes"), "some text"),
	} {
		before := string(Read(t, path))
		if _, err := openState(path); err == nil || !strings.Contains(err.Error(), want) || string(Read(t, path)) != before {
			t.Errorf("got %v, want mention of %q and the file unchanged", err, want)
		}
	}
}
