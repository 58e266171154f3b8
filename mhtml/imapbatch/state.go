package imapbatch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"
)

// The formats of the state file. Every later release must open them: see docs/imap.md.
const (
	firstStateVersion = "1"
	stateVersion      = "2"
)

var (
	metaBucket = []byte("relink")
	versionKey = []byte("version")
	headerKey  = []byte("header") // the other keys of a job's bucket are UIDs of four bytes
)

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
	if err := db.Update(upgrade); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// upgrade brings a file to today's format. Format 2 only adds to format 1, so its number is all that changes.
func upgrade(tx *bbolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return initialize(tx)
	}
	version := string(meta.Get(versionKey))
	if version != firstStateVersion && version != stateVersion {
		return fmt.Errorf("its format %q is from a newer relink", version)
	}
	return meta.Put(versionKey, []byte(stateVersion))
}

func initialize(tx *bbolt.Tx) error {
	if name, _ := tx.Cursor().First(); name != nil {
		return errors.New("it is another program's database")
	}
	meta, err := tx.CreateBucket(metaBucket)
	if err != nil {
		return err
	}
	return meta.Put(versionKey, []byte(stateVersion))
}
