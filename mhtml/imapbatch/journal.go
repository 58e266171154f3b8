package imapbatch

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/emersion/go-imap/v2"
	"go.etcd.io/bbolt"
)

// stage is how far a message has come.
type stage string

const (
	untouched stage = ""
	sending   stage = "sending" // the command that stores its copy may have reached the server
	copied    stage = "copied"  // the copy is confirmed, and the message itself is yet to be taken away
	finished  stage = "finished"
)

// record is what is known of one message of the source. Its copy is, under Replace,
// its replacement. Under Undo the message is a replacement, and its copy the original.
type record struct {
	Stage stage    `json:"stage,omitempty"`
	Copy  imap.UID `json:"copy,omitempty"` // 0 where there is none, or the server did not say

	// These identify what was sent.
	Sum   string   `json:"sum,omitempty"`   // see sumOf
	Key   string   `json:"key,omitempty"`   // see keyOf
	Date  int64    `json:"date,omitempty"`  // its internal date
	Floor imap.UID `json:"floor,omitempty"` // the lowest UID that it can have got

	Links    int    `json:"links,omitempty"`    // how many were rewritten
	Original string `json:"original,omitempty"` // under Replace, the sum of the message itself
	Rejected bool   `json:"rejected,omitempty"` // the server has failed on it before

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

// journal is the state of one source mailbox and its target. Changes reach the disk at commit.
type journal struct {
	db      *bbolt.DB // nil for one that lives in memory
	name    []byte
	header  journalHeader
	records map[imap.UID]record

	changed       map[imap.UID]bool
	headerChanged bool
	cleared       bool // what the disk has is to be dropped
}

func journalName(source Account, mailbox, target string) string {
	return source.String() + "/" + mailbox + "\x00" + target
}

func hasJournal(db *bbolt.DB, name string) (found bool) {
	_ = db.View(func(tx *bbolt.Tx) error { // It fails only once the file is closed.
		found = tx.Bucket([]byte(name)) != nil
		return nil
	})
	return found
}

func loadJournal(db *bbolt.DB, name string) (*journal, error) {
	j := &journal{db: db, name: []byte(name), records: map[imap.UID]record{}, changed: map[imap.UID]bool{}}
	if db == nil {
		return j, nil
	}
	return j, db.View(func(tx *bbolt.Tx) error {
		bucket := tx.Bucket(j.name)
		if bucket == nil {
			return nil
		}
		return bucket.ForEach(j.load)
	})
}

func (j *journal) load(key, value []byte) error {
	if len(key) != 4 {
		return json.Unmarshal(value, &j.header)
	}
	var r record
	err := json.Unmarshal(value, &r)
	j.records[imap.UID(binary.BigEndian.Uint32(key))] = r
	return err
}

func (j *journal) set(uid imap.UID, r record) {
	j.records[uid] = r
	j.changed[uid] = true
}

func (j *journal) setStage(uid imap.UID, to stage, copyUID imap.UID) {
	r := j.records[uid]
	r.Stage = to
	r.Copy = copyUID
	j.set(uid, r)
}

// forgetStrays is for a message whose unanswered APPEND has turned up.
func (j *journal) forgetStrays(uid imap.UID) {
	r := j.records[uid]
	r.Strays = nil
	j.set(uid, r)
}

func (j *journal) setSettings(settings string) {
	j.header.Settings = settings
	j.headerChanged = true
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

// copies returns the UIDs of the copies that the journal knows.
func (j *journal) copies() map[imap.UID]bool {
	copies := map[imap.UID]bool{}
	for _, r := range j.records {
		if r.Copy != 0 {
			copies[r.Copy] = true
		}
	}
	return copies
}

func (j *journal) clear() {
	clear(j.records)
	clear(j.changed)
	j.cleared = true
}

// keepOnlySwaps forgets the messages that are in the mailbox, and keeps what Undo needs to know of their originals.
func (j *journal) keepOnlySwaps() {
	records := maps.Clone(j.records)
	j.clear()
	for uid, r := range records {
		if r.Copy != 0 {
			j.set(uid, r)
		}
	}
}

func (j *journal) commit() error {
	if j.db == nil || len(j.changed) == 0 && !j.headerChanged && !j.cleared {
		return nil
	}
	if err := j.db.Update(j.write); err != nil {
		return stopError{fmt.Errorf("write the state file: %w", err)}
	}
	clear(j.changed)
	j.headerChanged = false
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
	for _, uid := range slices.Sorted(maps.Keys(j.changed)) {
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
