package imapbatch

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/mailbox"
)

// exporter is the target of [Export]. A file's name says which message it is, so
// the folder alone shows what is done.
type exporter struct {
	*pass
	dir      string
	existing map[string][]exported // by date
	keywords []string
}

type exported struct {
	path   string
	origin string // the mailbox, its UIDVALIDITY and the UID
}

var exportedName = regexp.MustCompile(`^(-?\d+)\.H[0-9a-f]+(M[0-9a-f]+V\d+U\d+)\.relink`)

func newExporter(p *pass) (*exporter, error) {
	dir, err := filepath.Abs(p.ExportDir)
	if err != nil {
		return nil, err
	}
	for _, level := range p.path {
		dir = filepath.Join(dir, folderName(level))
	}
	_, statErr := os.Stat(dir)
	if err := cmp.Or(mailbox.MakeMaildir(dir), p.openJournal("export "+dir, 0)); err != nil {
		return nil, err
	}
	if statErr != nil { // It was removed since the last run, if there was one.
		p.journal.clear()
	}
	return &exporter{pass: p, dir: dir, existing: map[string][]exported{}}, p.journal.commit()
}

// folderName makes one level of a mailbox's name safe as a folder's.
func folderName(level string) string {
	var name []byte
	for i := range len(level) {
		reserved := i == 0 && (level[0] == '.' || slices.Contains([]string{"cur", "new", "tmp"}, strings.ToLower(level)))
		if c := level[i]; reserved || c < ' ' || strings.IndexByte(`%/\:*?"<>|`, c) >= 0 {
			name = fmt.Appendf(name, "%%%02X", c)
		} else {
			name = append(name, c)
		}
	}
	return cmp.Or(string(name), "%")
}

func (e *exporter) recover() error {
	for _, sub := range []string{"cur", "new"} {
		entries, err := os.ReadDir(filepath.Join(e.dir, sub))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if m := exportedName.FindStringSubmatch(entry.Name()); m != nil {
				e.existing[m[1]] = append(e.existing[m[1]], exported{filepath.Join(e.dir, sub, entry.Name()), m[2]})
			}
		}
	}
	return nil
}

func (e *exporter) finish() error { return nil }

func (e *exporter) deliver(batch []*item) error {
	var writes errgroup.Group
	writes.SetLimit(8) // They wait for the disk, not for a core.
	for _, it := range batch {
		path, err := e.place(it)
		if err != nil {
			return cmp.Or(writes.Wait(), err)
		}
		if path != "" {
			options := atomicfile.Options{Perm: 0o600, TempDir: filepath.Join(e.dir, "tmp"), ModTime: it.date, Sync: true}
			writes.Go(func() error { return atomicfile.Write(path, bytes.NewReader(it.content), options, nil) })
		}
	}
	if err := writes.Wait(); err != nil {
		return err
	}
	for _, it := range batch {
		e.done(it, 0)
	}
	return e.journal.commit()
}

// place returns the path for a message, or "" if the folder holds it already.
func (e *exporter) place(it *item) (string, error) {
	key := strconv.FormatInt(it.date.Unix(), 10)
	source := fmt.Sprintf("M%08xV", uint32(xxh3.HashString(e.Source.User+"/"+e.name)))
	generation := source + strconv.Itoa(int(e.validity)) + "U"
	origin := generation + strconv.Itoa(int(it.uid))
	files := e.existing[key]
	i := slices.IndexFunc(files, func(f exported) bool { return f.origin == origin })
	if i < 0 { // It may be there under the UID that it had before UIDVALIDITY changed.
		i = slices.IndexFunc(files, func(f exported) bool {
			if !strings.HasPrefix(f.origin, source) || strings.HasPrefix(f.origin, generation) {
				return false
			}
			data, err := os.ReadFile(f.path)
			return err == nil && fingerprintOf(data).mark(sameWords) == fingerprintOf(it.original).mark(sameWords)
		})
	}
	if i >= 0 {
		old := files[i]
		files[i].origin, it.Rewritten, it.Warnings = origin, 0, nil
		folder, name := filepath.Split(old.path)
		return "", os.Rename(old.path, folder+strings.Replace(name, old.origin, origin, 1))
	}
	letters, err := e.flagLetters(it)
	name := fmt.Sprintf("%s.H%s%s.relink,S=%d%s2,%s", key, sumOf(it.original), origin, len(it.content), infoSeparator(), letters)
	return filepath.Join(e.dir, "cur", name), err
}

// infoSeparator is a colon, except where a file name cannot hold one.
func infoSeparator() string {
	if runtime.GOOS == "windows" {
		return ";"
	}
	return ":"
}

var systemFlags = map[imap.Flag]byte{
	imap.FlagDraft: 'D', imap.FlagFlagged: 'F', imap.FlagAnswered: 'R', imap.FlagSeen: 'S', imap.FlagDeleted: 'T',
}

func (e *exporter) flagLetters(it *item) ([]byte, error) {
	var letters []byte
	for _, flag := range it.flags {
		if letter, ok := systemFlags[flag]; ok {
			letters = append(letters, letter)
			continue
		}
		if !slices.Contains(e.keywords, string(flag)) {
			if err := e.addKeyword(string(flag)); err != nil {
				return nil, err
			}
		}
		if i := slices.Index(e.keywords, string(flag)); i >= 0 {
			letters = append(letters, 'a'+byte(i))
		} else {
			it.Warnings = append(it.Warnings, "a Maildir holds 26 keywords, so "+string(flag)+" is not kept")
		}
	}
	slices.Sort(letters)
	return letters, nil
}

// addKeyword gives a keyword a letter in Dovecot's table, under a lock that other shards respect.
func (e *exporter) addKeyword(keyword string) error {
	lock := flock.New(filepath.Join(e.dir, "tmp", "keywords.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // It holds no data.
	path := filepath.Join(e.dir, "dovecot-keywords")
	table, err := os.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	e.keywords = make([]string, 26)
	for line := range strings.Lines(string(table)) {
		number, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(e.keywords) {
			e.keywords[i] = name
		}
	}
	free := slices.Index(e.keywords, "")
	if free < 0 || slices.Contains(e.keywords, keyword) {
		return nil
	}
	e.keywords[free] = keyword
	return atomicfile.Write(path, bytes.NewReader(fmt.Appendf(table, "%d %s\n", free, keyword)), atomicfile.Options{Perm: 0o600, Sync: true}, nil)
}
