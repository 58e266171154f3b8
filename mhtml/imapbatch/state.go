package imapbatch

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"
)

// stateVersion is the format of the state file. Every later release must open it: see docs/imap.md.
const stateVersion = "1"

var (
	metaBucket = []byte("relink")
	versionKey = []byte("version")
	headerKey  = []byte("header") // the other keys of a job's bucket are UIDs of four bytes
)

// stage is how far a message has come.
type stage string

const (
	untouched stage = ""
	sending   stage = "sending" // an APPEND may have reached the server
	copied    stage = "copied"  // the replacement is confirmed, and the original not yet moved
	finished  stage = "finished"
)

// record is what is known of one source message.
type record struct {
	Stage stage    `json:"stage,omitempty"`
	Copy  imap.UID `json:"copy,omitempty"` // 0 where there is none, or the server did not say

	// These identify what was sent: its hash, its internal date and the lowest UID that it can have got.
	Sum   string   `json:"sum,omitempty"`
	Date  int64    `json:"date,omitempty"`
	Floor imap.UID `json:"floor,omitempty"`
	Links int      `json:"links,omitempty"`

	// Strays are earlier APPENDs that were never answered, and may yet arrive.
	Strays []stray `json:"strays,omitempty"`
}

type stray struct {
	Sum   string   `json:"sum"`
	Floor imap.UID `json:"floor"`
	Until int64    `json:"until"`
}

type journalHeader struct {
	SourceValidity uint32 `json:"source_validity"`
	TargetValidity uint32 `json:"target_validity"`
	Settings       string `json:"settings"`
}

func openState(path string) (*bbolt.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: 200 * time.Millisecond})
	switch {
	case errors.Is(err, berrors.ErrTimeout):
		return nil, fmt.Errorf("%w %s", ErrStateInUse, path)
	case errors.As(err, new(*os.PathError)):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%s is no state file (%w); a run with a new one finds its place again", path, err)
	}
	if err := db.Update(checkVersion); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

func checkVersion(tx *bbolt.Tx) error {
	if meta := tx.Bucket(metaBucket); meta != nil {
		if version := string(meta.Get(versionKey)); version != stateVersion {
			return fmt.Errorf("its format %q is from a newer relink", version)
		}
		return nil
	}
	if name, _ := tx.Cursor().First(); name != nil {
		return errors.New("it is another program's database")
	}
	meta, err := tx.CreateBucket(metaBucket)
	if err != nil {
		return err
	}
	return meta.Put(versionKey, []byte(stateVersion))
}

// journal is the state of one source mailbox and its target. Changes reach the disk at commit.
type journal struct {
	db      *bbolt.DB // nil for one that lives in memory
	name    []byte
	header  journalHeader
	records map[imap.UID]record
	dirty   map[imap.UID]bool
	cleared bool
}

func journalName(source Account, mailbox, target string) string {
	return source.String() + "/" + mailbox + "\x00" + target
}

func loadJournal(db *bbolt.DB, name string) (*journal, error) {
	j := &journal{db: db, name: []byte(name), records: map[imap.UID]record{}, dirty: map[imap.UID]bool{}}
	if db == nil {
		return j, nil
	}
	return j, db.View(func(tx *bbolt.Tx) error {
		bucket := tx.Bucket(j.name)
		if bucket == nil {
			return nil
		}
		return bucket.ForEach(func(key, value []byte) error {
			if len(key) != 4 {
				return json.Unmarshal(value, &j.header)
			}
			var r record
			err := json.Unmarshal(value, &r)
			j.records[imap.UID(binary.BigEndian.Uint32(key))] = r
			return err
		})
	})
}

func (j *journal) set(uid imap.UID, r record) { j.records[uid], j.dirty[uid] = r, true }

func (j *journal) setStage(uid imap.UID, to stage, copyUID imap.UID) {
	r := j.records[uid]
	r.Stage, r.Copy = to, copyUID
	j.set(uid, r)
}

// at returns the UIDs at a stage, in order.
func (j *journal) at(stage stage) (uids []imap.UID) {
	for uid, r := range j.records {
		if r.Stage == stage {
			uids = append(uids, uid)
		}
	}
	slices.Sort(uids)
	return uids
}

func (j *journal) clear() {
	clear(j.records)
	clear(j.dirty)
	j.cleared = true
}

func (j *journal) commit() error {
	if j.db == nil || len(j.dirty) == 0 && !j.cleared {
		return nil
	}
	if err := j.db.Update(j.write); err != nil {
		return fmt.Errorf("write the state file: %w", err)
	}
	clear(j.dirty)
	j.cleared = false
	return nil
}

func (j *journal) write(tx *bbolt.Tx) error {
	if j.cleared && tx.Bucket(j.name) != nil {
		if err := tx.DeleteBucket(j.name); err != nil {
			return err
		}
	}
	bucket, err := tx.CreateBucketIfNotExists(j.name)
	if err != nil {
		return err
	}
	for _, uid := range slices.Sorted(maps.Keys(j.dirty)) {
		if err := putJSON(bucket, binary.BigEndian.AppendUint32(nil, uint32(uid)), j.records[uid]); err != nil {
			return err
		}
	}
	return putJSON(bucket, headerKey, j.header)
}

func putJSON[T record | journalHeader](bucket *bbolt.Bucket, key []byte, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, encoded)
}
