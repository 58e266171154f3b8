package content

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"
	"unicode"

	"github.com/relink/relink/mhtml/internal/uniquename"
)

// WriteTo writes the file's exact bytes, without holding them all in memory.
func (f File) WriteTo(w io.Writer) (int64, error) {
	body, err := f.Part.Open()
	if err != nil {
		return 0, err
	}
	return io.Copy(w, body)
}

// Folder yields files under names that are safe to save them by, and that differ in
// more than case. A second "report.pdf" becomes "report-2.pdf".
//
// Existing is the folder that they are to be saved in, or nil for a new one. No
// name that is in use there is given to a file with other content.
func Folder(files []File, existing fs.FS) iter.Seq2[string, io.WriterTo] {
	return func(yield func(string, io.WriterTo) bool) {
		taken := uniquename.Set{}
		for _, file := range files {
			stem, extension := DiskName(file.Filename)
			name := taken.Claim(stem, extension)
			for existing != nil && holdsOther(existing, name, file) {
				name = taken.Claim(stem, extension)
			}
			if !yield(name, file) {
				return
			}
		}
	}
}

// holdsOther reports whether a folder has something else under the name that a file would get.
func holdsOther(folder fs.FS, name string, file File) bool {
	info, err := fs.Lstat(folder, name)
	if err != nil {
		return false // If the name is not simply free, writing will say why.
	}
	if !info.Mode().IsRegular() {
		return true
	}
	saved, err := folder.Open(name)
	if err != nil {
		return true
	}
	defer func() { _ = saved.Close() }() // It was only read.
	savedHash := sha256.New()
	if _, err := io.Copy(savedHash, saved); err != nil {
		return true
	}
	fileHash := sha256.New()
	if _, err := file.WriteTo(fileHash); err != nil {
		return true
	}
	return !bytes.Equal(savedHash.Sum(nil), fileHash.Sum(nil))
}

// The longest stem and extension of a name on disk, in bytes. They leave room
// for a number within the 255 bytes that file systems allow.
const (
	maxStem      = 200
	maxExtension = 16
)

// DiskName turns a [Filename] into a stem and an extension that Linux, macOS and
// Windows all accept as the name of an ordinary file.
func DiskName(filename string) (stem, extension string) {
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, lastSegment(filename))
	extension = path.Ext(name)
	if len(extension) > maxExtension {
		extension = ""
	}
	stem = strings.TrimSuffix(name, extension)
	if len(stem) > maxStem {
		stem = strings.TrimRight(strings.ToValidUTF8(stem[:maxStem], ""), ". ")
	}
	// A shell command would take a leading hyphen for an option.
	if stem == "" || stem[0] == '-' || isWindowsDevice(stem) {
		stem = "_" + stem
	}
	return stem, extension
}

// isWindowsDevice reports whether Windows reserves a name, which it does whatever extension follows.
func isWindowsDevice(name string) bool {
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	name = strings.TrimRight(name, " ")
	switch name {
	case "con", "prn", "aux", "nul", "conin$", "conout$":
		return true
	}
	if !strings.HasPrefix(name, "com") && !strings.HasPrefix(name, "lpt") {
		return false
	}
	number := []rune(name[len("com"):])
	return len(number) == 1 && unicode.IsNumber(number[0])
}
