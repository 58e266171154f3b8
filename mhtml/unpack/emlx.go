package unpack

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml"
)

// Envelope is what an .emlx file holds after its first line, which gives the length of the message.
type Envelope struct {
	Message []byte
	Trailer []byte // a property list with Apple Mail's flags

	wrongCount bool
}

// cutCount reads the line with the length of the message.
func cutCount(text []byte) (count int, rest []byte, found bool) {
	const longestLine = 32
	if len(text) == 0 || !ascii.IsDigit(text[0]) {
		return 0, nil, false
	}
	line, _, found := bytes.Cut(text[:min(len(text), longestLine)], []byte("\n"))
	count, err := strconv.Atoi(string(bytes.TrimSpace(line)))
	if !found || err != nil {
		return 0, nil, false
	}
	return count, text[len(line)+1:], true
}

func isEMLX(text []byte) bool {
	_, rest, found := cutCount(text)
	return found && startsMail(trimStart(rest))
}

// SplitEMLX divides an .emlx file, and reports whether it is one. Where the
// stated length is wrong, the message ends where the property list begins.
func SplitEMLX(data []byte) (Envelope, bool) {
	data = trimStart(data)
	if !isEMLX(data) {
		return Envelope{}, false
	}
	count, rest, _ := cutCount(data)
	if count <= len(rest) && (isBlank(rest[count:]) || startsPropertyList(rest[count:])) {
		return Envelope{Message: rest[:count:count], Trailer: rest[count:]}, true
	}
	end := bytes.LastIndex(rest, []byte("<?xml"))
	if end < 0 || !startsPropertyList(rest[end:]) || !bytes.HasSuffix(bytes.TrimSpace(rest), []byte("</plist>")) {
		end = len(rest)
	}
	return Envelope{Message: rest[:end:end], Trailer: rest[end:], wrongCount: true}, true
}

// startsPropertyList reports whether text begins with a property list in XML.
func startsPropertyList(text []byte) bool {
	const longestProlog = 256
	text = trimStart(text)
	return bytes.HasPrefix(text, []byte("<?xml")) && bytes.Contains(text[:min(len(text), longestProlog)], []byte("plist"))
}

// strippedField marks a part whose body Apple Mail keeps in a file of its own.
const strippedField = "X-Apple-Content-Length"

func (j *job) convertEMLX(data []byte, path string) ([]byte, error) {
	envelope, _ := SplitEMLX(data)
	if envelope.wrongCount {
		j.note(WrongByteCount)
	}
	if !bytes.Contains(envelope.Message, []byte(strippedField)) {
		return envelope.Message, nil
	}
	msg, err := mhtml.Parse(envelope.Message, &j.options)
	if err != nil {
		return nil, err
	}
	var folder fs.FS
	if root := openAttachments(path); root != nil {
		defer root.Close() //nolint:errcheck // It was only read.
		folder = root.FS()
	}
	restored := replacements{}
	for _, p := range msg.Parts() {
		if p.Header(strippedField) == "" || !isBlank(p.RawBody()) || strings.HasPrefix(p.MediaType, "multipart/") {
			continue
		}
		restored[p], err = j.restore(p, folder)
		if err != nil {
			return nil, err
		}
	}
	return restored.apply(msg, envelope.Message)
}

// openAttachments returns the folder Attachments/123 for the file Messages/123.partial.emlx,
// or nil. No link within it can lead out of it.
func openAttachments(emlxPath string) *os.Root {
	if emlxPath == "" {
		return nil
	}
	number, _, _ := strings.Cut(filepath.Base(emlxPath), ".")
	for _, above := range []string{"..", "."} { // A copy may have been put right beside the folder.
		if root, err := os.OpenRoot(filepath.Join(filepath.Dir(emlxPath), above, "Attachments", number)); err == nil {
			return root
		}
	}
	return nil
}

// restore returns a stripped part with its content, or else a note that says that it is missing.
func (j *job) restore(p *mhtml.Part, folder fs.FS) (*mhtml.Draft, error) {
	name, content, err := j.readStripped(p, folder)
	if _, isLimit := errors.AsType[*mhtml.LimitError](err); isLimit {
		return nil, err
	}
	if err != nil && p.Header(strippedField) != "0" {
		j.note(MissingAttachment)
		what := strings.TrimSpace(oneLine(p.Filename()) + " (" + p.MediaType + ")")
		return j.newText("text/plain", []byte("[Missing from Apple Mail's Attachments folder: "+what+"]\n"))
	}
	if p.IsMessage() {
		return mhtml.NewAttachment(p.MediaType, name, content), nil
	}
	return refill(p, content), nil
}

// readStripped reads the file in the folder that has the part's section number.
// Its name is no guide, since Apple Mail shortens, translates and makes up names.
func (j *job) readStripped(p *mhtml.Part, folder fs.FS) (name string, content []byte, err error) {
	if folder == nil {
		return "", nil, fs.ErrNotExist
	}
	entries, err := fs.ReadDir(folder, p.Section())
	if err != nil {
		return "", nil, err
	}
	var chosen fs.DirEntry
	for _, entry := range entries {
		isClutter := entry.Name() == ".DS_Store" || strings.HasPrefix(entry.Name(), "._")
		if entry.Type().IsRegular() && !isClutter && (chosen == nil || entry.Name() == p.Filename()) {
			chosen = entry
		}
	}
	if chosen == nil {
		return "", nil, fs.ErrNotExist
	}
	info, err := chosen.Info()
	if err != nil {
		return "", nil, err
	}
	if err := j.budget.SpendInput(info.Size()); err != nil {
		return "", nil, err
	}
	content, err = fs.ReadFile(folder, path.Join(p.Section(), chosen.Name()))
	return chosen.Name(), content, err
}
