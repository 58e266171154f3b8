package mailbox

import (
	"errors"
	"io/fs"
	"os"

	"github.com/relink/relink/mhtml/unpack"
)

// file is a file or folder of the input, and its place in an output folder.
type file struct {
	input  *Input
	path   string
	role   role
	parent *file       // the folder in which it was found; nil if it was named
	info   fs.FileInfo // set for a folder, and for a regular file once it is open

	// mirror is its path in a copy of the input.
	mirror string
	// convertedMirror is that path for its content as MIME, if it is in another format.
	convertedMirror string
	renamer         *renamer
	// stem is its path, with no extension, where each message gets an output of its own.
	stem string

	isWholeInput bool
	isLink       bool // path is a symbolic link
	isStream     bool // it is standard input, a pipe or a device
	isMbox       bool
	inStore      bool // it is a folder that a mail program keeps, or lies in one
	inBundle     bool // the same for a mailbox of Apple Mail

	// format is what the file holds, which is the innermost format once isUnwrapped is set.
	format           unpack.Format
	isGzipped        bool
	isUnwrapped      bool // its messages were converted as it was read
	needsAttachments bool // it is a .partial.emlx whose copy must hold its attachments

	dialect dialect       // of an mbox
	maildir *maildirState // set for a Maildir
}

// role says what a file is to the run.
type role uint8

const (
	mailFile      role = iota // it should hold a message or an mbox
	sideFile                  // a mail program's own data, which only a copy of the input needs
	plainFolder               // any folder but the next three
	sideFolder                // a folder of side files
	maildirFolder             // a Maildir
	messageFolder             // a Maildir's cur or new
)

// name returns the file's name for people.
func (f *file) name() string {
	if f.path == stdinPath {
		return "standard input"
	}
	return f.path
}

func (f *file) inMaildir() bool { return f.parent != nil && f.parent.role == messageFolder }

// fileError is a failure that is not that of one message, so it counts as none.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// failure returns what [Input.Messages] yields for a file that cannot be read.
func (f *file) failure(err error) (*Message, error) {
	if f.role != mailFile {
		err = fileError{err}
	}
	return &Message{Name: f.name(), file: f}, err
}

// ErrChanged is the error for a file that is no longer as it was when it was first read.
var ErrChanged = errors.New("another program changed the file meanwhile")

// open opens a regular file and notes its state.
func (f *file) open() (*os.File, error) {
	source, info, err := openRegular(f.path)
	f.info = info
	return source, err
}

// reopen opens the file once more, if it is still as it was.
func (f *file) reopen() (*os.File, error) {
	source, info, err := openRegular(f.path)
	if err != nil {
		return nil, err
	}
	if !f.isUnchanged(info) {
		_ = source.Close() // Nothing was read.
		return nil, ErrChanged
	}
	return source, nil
}

func (f *file) isUnchanged(now fs.FileInfo) bool {
	return os.SameFile(f.info, now) && now.Size() == f.info.Size() && now.ModTime().Equal(f.info.ModTime())
}

func openRegular(path string) (*os.File, fs.FileInfo, error) {
	source, err := openToRead(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := source.Stat()
	if err != nil {
		_ = source.Close() // Nothing was read.
		return nil, nil, err
	}
	return source, info, nil
}
