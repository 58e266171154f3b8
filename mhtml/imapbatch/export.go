package imapbatch

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/maildir"
)

// exportWriters is how many files are written at once. They wait for the disk, not for a core.
const exportWriters = 8

// exporter is the target of [Export]. A file's name says which message it is, so
// the folder alone shows what is done.
type exporter struct {
	*pass
	dir      string
	keywords *keywordTable

	// current are the files of messages that are still in the source, by date and UID.
	current map[datedUID]bool
	// earlier are the files of messages that have since been replaced, removed or renumbered.
	earlier catalog
}

type datedUID struct {
	date int64
	uid  imap.UID
}

// exportName is the unique part of an exported file's name. Its form must never change.
type exportName struct {
	date int64
	// hash only keeps names apart, and no run compares it.
	hash     string
	mailbox  uint32 // a hash of the user and the mailbox
	validity uint32
	uid      imap.UID
}

func (n exportName) String() string {
	return fmt.Sprintf("%d.H%sM%08xV%dU%d.relink", n.date, n.hash, n.mailbox, n.validity, n.uid)
}

func parseExportName(path string) (n exportName, ok bool) {
	spaced := strings.Replace(filepath.Base(path), "M", " M", 1) // %s reads up to a space.
	_, err := fmt.Sscanf(spaced, "%d.H%s M%xV%dU%d.relink", &n.date, &n.hash, &n.mailbox, &n.validity, &n.uid)
	return n, err == nil
}

func newExporter(p *pass) (*exporter, error) {
	dir, err := p.exportDir()
	if err != nil {
		return nil, err
	}
	_, statErr := os.Stat(dir)
	if err := maildir.Make(dir, 0o700); err != nil {
		return nil, err
	}
	if err := p.openJournal("export "+dir, 0); err != nil {
		return nil, err
	}
	if statErr != nil { // It was removed since the last run, if there was one.
		p.journal.clear()
	}
	return &exporter{pass: p, dir: dir, keywords: &keywordTable{dir: dir}}, p.journal.commit()
}

// exportDir returns the Maildir that takes the source's messages.
func (p *pass) exportDir() (string, error) {
	root, err := filepath.Abs(p.ExportDir)
	if err != nil || !p.hasPattern() {
		return root, err
	}
	path, formerPath, err := p.paths()
	if err != nil {
		return "", err
	}
	below := func(levels []string) string {
		dir := root
		for _, level := range levels {
			dir = filepath.Join(dir, maildir.FolderName(level))
		}
		return dir
	}
	if _, err := os.Stat(filepath.Join(below(formerPath), maildir.Cur)); err == nil {
		return below(formerPath), nil
	}
	return below(path), nil
}

func (*exporter) recover() error { return nil }

func (*exporter) finish() error { return nil }

// nameOf returns the name for a message of the source.
func (e *exporter) nameOf(it *item, hash string) exportName {
	return exportName{it.date.Unix(), hash, e.mailboxHash(), e.box.UIDValidity, it.uid}
}

func (e *exporter) mailboxHash() uint32 { return uint32(xxh3.HashString(e.Source.User + "/" + e.name)) }

// listFiles sorts the files that earlier runs have made from this mailbox.
func (e *exporter) listFiles() error {
	paths, err := maildir.Messages(e.dir)
	e.current = map[datedUID]bool{}
	e.earlier = catalog{}
	mailbox := e.mailboxHash()
	for _, path := range paths {
		name, ok := parseExportName(path)
		switch {
		case !ok || name.mailbox != mailbox:
		case name.validity == e.box.UIDValidity && e.isPresent(name.uid):
			e.current[datedUID{name.date, name.uid}] = true
		default:
			e.earlier.add(name.date, &stored{path: path})
		}
	}
	return err
}

func (e *exporter) deliver(batch []*item) error {
	if e.current == nil {
		if err := e.listFiles(); err != nil {
			return err
		}
	}
	var others []*item
	for _, it := range batch {
		if e.current[datedUID{it.date.Unix(), it.uid}] {
			e.alreadyThere(it, 0)
			continue
		}
		it.content = withLineFeeds(it.content)
		others = append(others, it)
	}
	missing, err := e.withoutEarlierFiles(others)
	if err != nil {
		return err
	}
	if err := e.write(missing); err != nil {
		return err
	}
	for _, it := range missing {
		it.Counts.Add(Copied, 1)
		e.done(it, 0)
	}
	return e.journal.commit()
}

// withoutEarlierFiles settles the messages that have a file under another UID, which it renames, and returns the others.
func (e *exporter) withoutEarlierFiles(batch []*item) ([]*item, error) {
	dates := slices.Compact(slices.Sorted(slices.Values(datesOf(batch))))
	for _, date := range dates {
		for _, file := range e.earlier.on(date) {
			if file.print != nil {
				continue
			}
			content, err := os.ReadFile(file.path)
			if err != nil {
				return nil, err
			}
			e.earlier.setPrint(date, file, withLineFeeds(content)) // Release 0.1.0 wrote CRLF.
		}
	}
	lookups := e.earlier.lookups(batch)
	e.earlier.claimCopies(lookups, nil)
	for _, l := range lookups {
		if l.found == nil {
			continue
		}
		folder, fileName := filepath.Split(l.found.path)
		old, _ := parseExportName(fileName)
		renamed := strings.Replace(fileName, old.String(), e.nameOf(l.item, old.hash).String(), 1)
		if err := os.Rename(l.found.path, folder+renamed); err != nil {
			return nil, err
		}
		e.alreadyThere(l.item, 0)
	}
	return withoutFound(batch, lookups), nil
}

func (e *exporter) write(batch []*item) error {
	var writes errgroup.Group
	writes.SetLimit(exportWriters)
	for _, it := range batch {
		letters, lost, err := e.keywords.letters(it.flags)
		if err != nil {
			return cmp.Or(writes.Wait(), err)
		}
		for _, keyword := range lost {
			it.Warnings = append(it.Warnings, "a Maildir holds 26 keywords, so one is not kept: "+keyword)
		}
		name := maildir.FileName(e.nameOf(it, sumOf(it.original)).String(), len(it.content), letters)
		options := atomicfile.Options{Perm: 0o600, TempDir: filepath.Join(e.dir, maildir.Tmp), ModTime: it.date, Sync: true}
		writes.Go(func() error {
			return atomicfile.Write(filepath.Join(e.dir, maildir.Cur, name), bytes.NewReader(it.content), options, nil)
		})
	}
	return writes.Wait()
}

// withLineFeeds gives a message a Maildir's line ends. Binary content has no lines, and stays as it is.
func withLineFeeds(message []byte) []byte {
	converted := make([]byte, 0, len(message))
	for _, body := range binaryBodies(message) {
		before, after, found := bytes.Cut(message, body)
		if found {
			converted = appendWithLineFeeds(converted, before)
			converted = append(converted, body...)
			message = after
		}
	}
	return appendWithLineFeeds(converted, message)
}

func appendWithLineFeeds(to, text []byte) []byte {
	for line := range bytes.Lines(text) {
		// A server turns LF back into CRLF, but leaves CRLF alone, so a CR before it would be lost.
		if content, ok := bytes.CutSuffix(line, []byte("\r\n")); ok && !bytes.HasSuffix(content, []byte("\r")) {
			to = append(to, content...)
			to = append(to, '\n')
		} else {
			to = append(to, line...)
		}
	}
	return to
}

// binaryBodies returns, in order, the bodies that are neither text nor encoded.
func binaryBodies(message []byte) (bodies [][]byte) {
	msg, err := mhtml.Parse(message, nil)
	if err != nil {
		return nil
	}
	for _, part := range msg.Parts() {
		isBinary := strings.EqualFold(part.Header("Content-Transfer-Encoding"), "binary")
		if isBinary && part.IsLeaf() && !strings.HasPrefix(part.MediaType, "text/") {
			bodies = append(bodies, part.RawBody())
		}
	}
	return bodies
}
