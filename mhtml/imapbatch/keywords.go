package imapbatch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/gofrs/flock"

	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/maildir"
)

var systemFlagLetters = map[imap.Flag]byte{
	imap.FlagDraft: 'D', imap.FlagFlagged: 'F', imap.FlagAnswered: 'R', imap.FlagSeen: 'S', imap.FlagDeleted: 'T',
}

// keywordTable is Dovecot's file that gives each of a Maildir's keywords a letter from a to z.
type keywordTable struct {
	dir      string
	keywords [26]string
}

// letters returns the letters for flags in a file's name, and the keywords for which none is left.
func (t *keywordTable) letters(flags []imap.Flag) (text string, lost []string, err error) {
	var letters []byte
	for _, flag := range flags {
		if letter, ok := systemFlagLetters[flag]; ok {
			letters = append(letters, letter)
			continue
		}
		keyword := string(flag)
		if !slices.Contains(t.keywords[:], keyword) {
			if err := t.add(keyword); err != nil {
				return "", nil, err
			}
		}
		if i := slices.Index(t.keywords[:], keyword); i >= 0 {
			letters = append(letters, 'a'+byte(i))
		} else {
			lost = append(lost, keyword)
		}
	}
	slices.Sort(letters)
	return string(letters), lost, nil
}

// add reads the table and gives a keyword a free letter, under a lock that other shards respect.
func (t *keywordTable) add(keyword string) error {
	lock := flock.New(filepath.Join(t.dir, maildir.Tmp, "keywords.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // It holds no data.
	path := filepath.Join(t.dir, "dovecot-keywords")
	table, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(table)) {
		number, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		i, err := strconv.Atoi(number)
		if err == nil && i >= 0 && i < len(t.keywords) {
			t.keywords[i] = name
		}
	}
	free := slices.Index(t.keywords[:], "")
	if free < 0 || slices.Contains(t.keywords[:], keyword) {
		return nil
	}
	t.keywords[free] = keyword
	table = fmt.Appendf(table, "%d %s\n", free, keyword)
	return atomicfile.Write(path, bytes.NewReader(table), atomicfile.Options{Perm: 0o600, Sync: true}, nil)
}
