package mailbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/internal/atomicfile"
	"github.com/relink/relink/mhtml/internal/maildir"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/unpack"
)

// A store is a folder that a mail program keeps, with all below it. Beside the
// mail it holds the program's settings, filters and logs, which are side files.
const (
	thunderbirdIndex      = ".msf" // beside each mbox
	thunderbirdSubfolders = ".sbd" // beside an mbox, for the mailboxes within it
	appleBundle           = ".mbox"
	appleBundleMbox       = "mbox" // the file in a bundle that Apple Mail has exported
)

// marksStore reports whether an entry shows that its folder is a store.
func marksStore(entry fs.DirEntry) bool {
	name := entry.Name()
	if entry.IsDir() {
		return name == "MailData" || strings.HasSuffix(name, thunderbirdSubfolders)
	}
	switch name {
	case "msgFilterRules.dat", "popstate.dat", "virtualFolders.dat", "filterlog.html", "junklog.html", "prefs.js":
		return true
	}
	return strings.HasSuffix(name, thunderbirdIndex)
}

// isClutter recognizes what systems and mail programs keep beside mail, and make again when it is missing.
func isClutter(name string) bool {
	switch name {
	case ".DS_Store", "Thumbs.db", "desktop.ini", "table_of_contents", ".git":
		return true
	}
	switch filepath.Ext(name) {
	case thunderbirdIndex, ".lock", ".mozmsgs": // The last holds copies of messages for the system's search.
		return true
	}
	isDovecotIndex := strings.HasPrefix(name, "dovecot.") && strings.Contains(name, ".index")
	return isDovecotIndex || atomicfile.IsTemp(name) || strings.HasPrefix(name, "._")
}

// hasMessageExtension reports whether a file's name says that it is one message.
func hasMessageExtension(name string) bool {
	switch strings.ToLower(filepath.Ext(withoutGzipExtension(name))) {
	case ".eml", ".emlx", ".mht", ".mhtml", ".msg", ".webarchive":
		return true
	}
	return false
}

// hasMboxExtension reports whether a file's name says that it is an mbox.
func hasMboxExtension(name string) bool {
	extension := strings.ToLower(filepath.Ext(withoutGzipExtension(name)))
	return extension == ".mbox" || extension == ".mbx"
}

// listing is the entries of a folder, sorted by name.
type listing []fs.DirEntry

func (l listing) has(name string) bool {
	_, found := slices.BinarySearchFunc(l, name, func(entry fs.DirEntry, name string) int {
		return strings.Compare(entry.Name(), name)
	})
	return found
}

func (l listing) names() []string {
	names := make([]string, len(l))
	for i, entry := range l {
		names[i] = entry.Name()
	}
	return names
}

// folderRole decides what a subfolder is, as far as its name and those beside it tell.
func folderRole(parent *file, siblings listing, name string) role {
	switch {
	case parent.role == sideFolder:
		return sideFolder
	case parent.role == maildirFolder && (name == maildir.Cur || name == maildir.New):
		return messageFolder
	case name == maildir.CourierKeywords || name == "courierimaphieracl":
		return sideFolder
	case name == "Attachments" && siblings.has("Messages"): // Apple Mail's, which are read with their messages.
		return sideFolder
	}
	return plainFolder
}

// fileRole decides whether a file in a folder should hold mail. In a store,
// content decides unless the name does: a damaged mailbox must be reported.
func fileRole(f *file, siblings listing) role {
	name := filepath.Base(f.path)
	switch {
	case f.parent.role == sideFolder || filepath.Ext(name) == ".emlxpart": // That is an attachment of Apple Mail.
		return sideFile
	case f.parent.role == messageFolder || !f.parent.inStore:
		return mailFile
	case hasMessageExtension(name) || hasMboxExtension(name) || siblings.has(name+thunderbirdIndex):
		return mailFile
	case startsLikeMail(f.path):
		return mailFile
	}
	return sideFile
}

// startsLikeMail also holds for a file that cannot be read, so that it is reported.
func startsLikeMail(path string) bool {
	source, _, err := openRegular(path)
	if err != nil {
		return true
	}
	defer source.Close() //nolint:errcheck // It was only read.
	head := make([]byte, headSize)
	n, _ := source.ReadAt(head, 0) // Most side files are shorter.
	head = head[:n]
	switch unpack.Detect(head) {
	case unpack.MIME:
		return startsMbox(head) || header.KnownFieldAhead(afterLeadingBlanks(head)) >= 0
	case unpack.Gzip:
		return gzipHoldsMbox(source)
	case unpack.WebArchive, unpack.UTF16: // Settings come in property lists and UTF-16 too.
		return false
	}
	return true
}

// isEmptyMailbox reports whether a file of no bytes is a mailbox with no messages, and not a message that was lost.
func isEmptyMailbox(f *file) bool {
	switch {
	case f.inMaildir() || hasMessageExtension(f.path):
		return false
	case hasMboxExtension(f.path):
		return true
	case !f.isWholeInput && filepath.Ext(f.path) == "":
		return true
	}
	_, err := os.Stat(f.path + thunderbirdIndex)
	return err == nil
}

// mailboxName returns the name that a mail program shows for one of its folders.
func mailboxName(folder string) string {
	for _, extension := range []string{thunderbirdSubfolders, appleBundle} {
		name, found := strings.CutSuffix(folder, extension)
		if found && strings.Trim(name, ".") != "" {
			return name
		}
	}
	return folder
}

// isBundleLevel reports whether a folder within an Apple Mail bundle is one of
// the levels in "UUID/Data/1/2/Messages", which mean nothing to the user.
func isBundleLevel(name string) bool {
	isDigit := len(name) == 1 && ascii.IsDigit(name[0])
	isUUID := len(name) == 36 && strings.Count(name, "-") == 4 && !strings.Contains(name, ".")
	return isDigit || isUUID || name == "Data" || name == "Messages"
}
