package site

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
)

// ErrOtherSite is wrapped by the error for a folder whose site has none of the input's messages.
// That is no rerun, and the site may be the only copy of its mail.
var ErrOtherSite = errors.New("it holds a site of other messages: delete it, or name another folder")

// Leftovers says what became of the files of an earlier site that the new one does not have.
type Leftovers struct {
	// Removed counts the files that are gone.
	Removed int
	// Spared counts the pages and files of messages that stay, with no list leading to them, because some
	// of the input failed: their messages may still be in it. The next run without a failure removes them.
	Spared int
	// Foreign names the files that stay for good, because they have been changed since or are an input.
	Foreign []string
}

// clearLeftovers removes what an earlier site has and the new one lacks. It comes before the
// new manifest is in place, so that a run that is killed leaves no file that none lists.
func (w *Writer) clearLeftovers(isWholeInput bool) (Leftovers, error) {
	root, err := os.OpenRoot(w.path) // No name in the manifest can lead out of it.
	if errors.Is(err, fs.ErrNotExist) {
		return Leftovers{}, nil
	}
	if err != nil {
		return Leftovers{}, err
	}
	defer func() { _ = root.Close() }() // It is only a handle.
	earlier, err := readManifest(root.FS())
	if err != nil {
		return Leftovers{}, err
	}
	if w.isOtherSite(earlier) {
		return Leftovers{}, ErrOtherSite
	}

	var left Leftovers
	for _, name := range earlier.names() {
		if _, isCurrent := w.written[name]; isCurrent {
			continue
		}
		isAsWritten, err := earlier.isAsWritten(root.FS(), name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return left, err
		case !isAsWritten || w.folder.IsInput(name):
			left.Foreign = append(left.Foreign, name)
		case !isWholeInput && comesFromMessage(name):
			w.written[name] = earlier[name]
			left.Spared++
		default:
			if err := removeWithFolders(root, name); err != nil {
				return left, err
			}
			left.Removed++
		}
	}
	return left, nil
}

// isOtherSite reports whether a site has messages, and none that the new one has.
func (w *Writer) isOtherSite(earlier manifest) bool {
	hasMessages := false
	for name := range earlier {
		id := idIn(name)
		if w.byID[id] != nil {
			return false
		}
		hasMessages = hasMessages || id != ""
	}
	return hasMessages
}

func comesFromMessage(name string) bool {
	return strings.HasPrefix(name, messagesFolder) || strings.HasPrefix(name, sharedFilesFolder)
}

// removeWithFolders removes a file, and the folders that this leaves empty.
func removeWithFolders(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil {
		return err
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		info, err := root.Lstat(folder)
		isRemoved := err == nil && info.IsDir() && root.Remove(folder) == nil
		if !isRemoved {
			break
		}
	}
	return nil
}
