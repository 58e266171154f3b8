// Package maildir knows the layout of a Maildir and the names of its files.
//
// A message's file name is a unique name, optional fields such as ",S=1234",
// and then ":2," with one letter for each flag.
package maildir

import (
	"bytes"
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

// Is reports whether a folder with these entries is a Maildir.
func Is(entries []fs.DirEntry) bool {
	found := 0
	for _, entry := range entries {
		if entry.IsDir() && slices.Contains(subfolders, entry.Name()) {
			found++
		}
	}
	return found >= 2 // Archives and git drop an empty one.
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
		if err != nil {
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
