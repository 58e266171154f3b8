package mailbox

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml/internal/maildir"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

// outputNames hands out the stems for the entries of one folder: their paths,
// with no extension, where each message gets an output of its own.
//
// They follow the mailboxes that a mail program shows. So Thunderbird's "Inbox"
// and "Inbox.sbd" become one folder, and so do Apple Mail's "Inbox.mbox" and "Inbox".
type outputNames struct {
	folder  *file
	entries listing
	taken   uniquename.Set

	subfolders map[string]*outputFolder // by mailbox name
	renamer    *renamer
}

// outputFolder is the place of the subfolders that have one mailbox name.
type outputFolder struct {
	name      string
	taken     uniquename.Set
	unvisited int // input folders
}

// newOutputNames names the subfolders first, so that files make way for them.
func newOutputNames(folder *file, entries listing, taken uniquename.Set) *outputNames {
	n := &outputNames{folder: folder, entries: entries, taken: taken, subfolders: map[string]*outputFolder{}}
	n.renamer = &renamer{list: entries.names}
	for _, entry := range entries {
		if !entry.IsDir() || n.isFlattened(entry.Name()) {
			continue
		}
		name := mailboxName(entry.Name())
		if n.subfolders[name] == nil {
			n.subfolders[name] = &outputFolder{name: taken.Claim(name, ""), taken: uniquename.Set{}}
		}
		n.subfolders[name].unvisited++
	}
	return n
}

func (n *outputNames) isFlattened(subfolder string) bool {
	return n.folder.inBundle && isBundleLevel(subfolder)
}

// subfolder returns a subfolder's stem, and the names that are in use there.
func (n *outputNames) subfolder(name string) (stem string, taken uniquename.Set) {
	if n.isFlattened(name) {
		return n.folder.stem, n.taken
	}
	place := n.subfolders[mailboxName(name)]
	taken = place.taken
	place.unvisited--
	if place.unvisited == 0 {
		place.taken = nil // Only the names of the folders being walked stay in memory.
	}
	return filepath.Join(n.folder.stem, place.name), taken
}

// claimFile returns a file's stem.
func (n *outputNames) claimFile(name string) string {
	return within(n.folder.stem, n.claimBaseName(name))
}

func (n *outputNames) claimBaseName(name string) string {
	switch {
	case n.folder.role == messageFolder:
		return n.taken.Claim(maildir.UniqueName(name), "")
	case !n.folder.inStore:
		return claimStem(n.taken, name)
	case isBundleMbox(n.folder, name): // The stem is used if it holds just one message.
		return n.taken.Claim(numberedStem(1), "")
	case n.entries.has(name+thunderbirdSubfolders) && n.subfolders[name] != nil:
		return n.subfolders[name].name
	}
	// The messages of an mbox may share this output folder.
	if stem := withoutExtension(name); isNumberedStem(stem) {
		n.taken.Add(stem)
	}
	if hasMessageExtension(name) || hasMboxExtension(name) {
		return claimStem(n.taken, name)
	}
	return n.taken.Claim(name, "") // A mailbox such as "example.org" has no extension.
}

func isBundleMbox(folder *file, name string) bool { return folder.inBundle && name == appleBundleMbox }

// numberedStem returns the stem for a message of an mbox.
func numberedStem(number int64) string { return fmt.Sprintf("%06d", number) }

// isNumberedStem reports whether a name is plainly one of [numberedStem]'s.
func isNumberedStem(name string) bool {
	return len(name) == 6 && name[0] == '0' && strings.Trim(name, "0123456789") == ""
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func withoutGzipExtension(name string) string {
	if strings.EqualFold(filepath.Ext(name), ".gz") && strings.Trim(withoutExtension(name), ".") != "" {
		return withoutExtension(name)
	}
	return name
}

// withoutFormat takes off the extensions that name a file's format, such as ".eml.gz".
func withoutFormat(name string) string {
	name = withoutGzipExtension(name)
	if stem, found := strings.CutSuffix(name, partialEMLX); found {
		return stem
	}
	return withoutExtension(name)
}

// claimName takes a file's name, with a number before its extension if it is in use.
func claimName(taken uniquename.Set, name string) string {
	return taken.Claim(withoutExtension(name), filepath.Ext(name))
}

// claimStem takes a file's name without its extension, unless that alone tells it from another.
func claimStem(taken uniquename.Set, name string) string {
	stem := withoutFormat(name)
	if strings.Trim(stem, ".") == "" || taken.Has(stem) {
		stem = name
	}
	return taken.Claim(stem, "")
}

// renamer names the files of one folder whose format changes in a copy of the input.
type renamer struct {
	list func() []string // the names in the folder, which are needed only once a file is renamed

	taken    uniquename.Set
	variants map[string]int // how many names differ only in their format, by what they share
}

// rename returns the fitting name, or else adds the extension to the old name if
// another file has the fitting one or could want it. That does not depend on
// which of the files a run reads, so all shards agree.
func (r *renamer) rename(name, fitting, extension string) string {
	if fitting == name {
		return name
	}
	if r.taken == nil {
		r.taken = uniquename.Set{}
		r.variants = map[string]int{}
		for _, other := range r.list() {
			r.taken.Add(other)
			r.variants[strings.ToLower(withoutFormat(other))]++
		}
	}
	if r.taken.Has(fitting) || r.variants[strings.ToLower(withoutFormat(name))] > 1 {
		return r.taken.Claim(name, extension)
	}
	return r.taken.Claim(fitting, "")
}
