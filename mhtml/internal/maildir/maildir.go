// Package maildir knows the layout of a Maildir and the names of its files.
//
// A message's file name is a unique name, optional fields such as ",S=1234",
// and then ":2," with one letter for each flag.
package maildir

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// The folders of a Maildir.
const (
	Cur = "cur" // messages that a client has seen
	New = "new" // messages that were just delivered
	Tmp = "tmp" // files that are still being written
)

var subfolders = []string{Cur, New, Tmp}

// Is reports whether the folder at path, which has these entries, is a Maildir.
// Archives and git drop empty folders, so it need not have all three. But "new"
// and "tmp" are common names, so without "cur" the names of the files decide.
func Is(path string, entries []fs.DirEntry) bool {
	var found []string
	for _, entry := range entries {
		if entry.IsDir() && slices.Contains(subfolders, entry.Name()) {
			found = append(found, entry.Name())
		}
	}
	if slices.Contains(found, Cur) {
		return len(found) > 1 || holdsMessages(filepath.Join(path, Cur))
	}
	return slices.Contains(found, New) && holdsMessages(filepath.Join(path, New))
}

// holdsMessages reports whether a folder has files that are named as in a Maildir.
func holdsMessages(path string) bool {
	folder, err := os.Open(path)
	if err != nil {
		return false
	}
	defer folder.Close() //nolint:errcheck // It was only read.

	names, _ := folder.Readdirnames(16) // What was read is enough to judge by.
	return slices.ContainsFunc(names, isMessageName)
}

// isMessageName looks for flags, a size, or the time of delivery with which a unique name begins.
func isMessageName(name string) bool {
	if HasSize(name) || strings.HasPrefix(name[len(BaseName(name)):], ":2,") {
		return true
	}
	seconds, rest, _ := strings.Cut(name, ".")
	_, err := strconv.ParseUint(seconds, 10, 64)
	return err == nil && len(seconds) >= 9 && strings.Contains(rest, ".")
}

// Make creates an empty Maildir, or completes one.
func Make(path string, perm fs.FileMode) error {
	for _, name := range subfolders {
		if err := os.MkdirAll(filepath.Join(path, name), perm); err != nil {
			return err
		}
	}
	return nil
}

// Messages returns the paths of the files in a Maildir's cur and new folders.
func Messages(path string) ([]string, error) {
	var paths []string
	for _, name := range []string{Cur, New} {
		folder := filepath.Join(path, name)
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, nil
}

// FileName returns the name for a message of the given size and flag letters.
func FileName(unique string, size int, letters string) string {
	separator := ":"
	if runtime.GOOS == "windows" { // A file name there cannot hold a colon.
		separator = ";"
	}
	return fmt.Sprintf("%s,S=%d%s2,%s", unique, size, separator, letters)
}

// flagSeparators holds the colon, and what programs use where a name cannot have one.
const flagSeparators = ":;!"

// UniqueName returns the part of a file's name that stays when its flags or size change.
func UniqueName(name string) string {
	if end := strings.IndexAny(name, ","+flagSeparators); end > 0 {
		return name[:end]
	}
	return name
}

// BaseName returns a file's name without its flags.
func BaseName(name string) string {
	base, _, _ := strings.Cut(name, ":")
	return base
}

// IsTrashed reports whether a file's name has the flag T, which is IMAP's \Deleted.
func IsTrashed(name string) bool {
	info := name[strings.LastIndexAny(name, flagSeparators)+1:]
	flags, hasFlags := strings.CutPrefix(info, "2,")
	flags, _, _ = strings.Cut(flags, ",") // Dovecot allows further fields.
	return hasFlags && len(info) < len(name) && strings.Contains(flags, "T")
}

// HasSize reports whether a file's name states the size of its content.
func HasSize(name string) bool {
	return strings.Contains(name, ",S=") || strings.Contains(name, ",W=")
}

// Resized returns a file's name with the sizes of new content.
// "S=" counts its bytes, and "W=" counts them as if each line ended in CRLF.
func Resized(name string, content []byte) string {
	fields := strings.Split(name, ",")
	for i := 1; i < len(fields); i++ {
		key, value, _ := strings.Cut(fields[i], "=")
		afterNumber := strings.TrimLeft(value, "0123456789")
		if afterNumber == value {
			continue
		}
		switch key {
		case "S":
			fields[i] = "S=" + strconv.Itoa(len(content)) + afterNumber
		case "W":
			fields[i] = "W=" + strconv.Itoa(sizeWithCRLF(content)) + afterNumber
		}
	}
	return strings.Join(fields, ",")
}

func sizeWithCRLF(content []byte) int {
	bareLineFeeds := bytes.Count(content, []byte("\n")) - bytes.Count(content, []byte("\r\n"))
	return len(content) + bareLineFeeds
}

// FolderName makes one level of a mailbox's name safe as the name of a folder in
// a Maildir. Exports are found again by these names, so the result must never change.
func FolderName(level string) string {
	if level == "" {
		return "%"
	}
	reserved := level[0] == '.' || slices.Contains(subfolders, strings.ToLower(level))
	var name []byte
	for i, c := range []byte(level) {
		unsafe := c < ' ' || strings.IndexByte(`%/\:*?"<>|`, c) >= 0
		if unsafe || i == 0 && reserved {
			name = fmt.Appendf(name, "%%%02X", c)
		} else {
			name = append(name, c)
		}
	}
	return string(name)
}
