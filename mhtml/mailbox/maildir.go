package mailbox

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

func isMaildir(entries []fs.DirEntry) bool {
	found := 0
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && (name == "cur" || name == "new" || name == "tmp") {
			found++
		}
	}
	return found >= 2 // Archives and git drop an empty one.
}

// MakeMaildir creates an empty Maildir, or completes one. Only its owner can read it.
func MakeMaildir(path string) error { return makeMaildir(path, 0o700) }

func makeMaildir(path string, perm fs.FileMode) error {
	for _, name := range []string{"cur", "new", "tmp"} {
		if err := os.MkdirAll(filepath.Join(path, name), perm); err != nil {
			return err
		}
	}
	return nil
}

// uniqueName is the part of a Maildir file's name that stays when its flags or size change.
func uniqueName(name string) string {
	if i := strings.IndexAny(name, ",:;!"); i > 0 {
		return name[:i]
	}
	return name
}

var sizeFields = regexp.MustCompile(`,[SW]=\d+`)

// resized corrects the sizes in a Maildir file's name: S= counts its bytes, and W= counts them with CRLF line ends.
func resized(name string, content []byte) string {
	return sizeFields.ReplaceAllStringFunc(name, func(field string) string {
		size := len(content)
		if field[1] == 'W' {
			size += bytes.Count(content, []byte("\n")) - bytes.Count(content, []byte("\r\n"))
		}
		return field[:len(",S=")] + strconv.Itoa(size)
	})
}

// maildirTarget returns where a Maildir message that belongs at path goes, and the folder to prepare it in.
func maildirTarget(m *Message, path string) (target, tempDir string, err error) {
	folder, name := filepath.Split(path)
	if m.hasOutput() && sizeFields.MatchString(name) {
		content, err := m.OutputBytes()
		if err != nil {
			return "", "", err
		}
		name = resized(name, content)
	}
	return folder + name, filepath.Join(folder, "..", "tmp"), nil
}
