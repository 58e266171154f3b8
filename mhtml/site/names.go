package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/relink/relink/mhtml"
)

// People bookmark the names that this file makes, so a change to any of them breaks links.

// Names come from SHA-256, so that no sender can give a message or a file the name of another.
const (
	idLength       = 20
	fileHashLength = 32
)

const (
	messagesFolder    = "messages/"
	sharedFilesFolder = "files/" // of a Writer
)

// toRoot leads from a message's page to the top of the site.
const toRoot = "../../"

// identityHeaders tell messages apart. Mail programs add and change other headers, such as flags and labels.
var identityHeaders = []string{"Message-ID", "Date", "From", "To", "Cc", "Subject", "Content-Type", "Snapshot-Content-Location"}

// idOf names a message by what it says. Its place in the input and its line ends make no difference.
func idOf(msg *mhtml.Message) string {
	hash := sha256.New()
	for _, name := range identityHeaders {
		hashText(hash, []byte(msg.Top().Header(name)))
	}
	for _, p := range msg.Parts() {
		if p != msg.Top() {
			for _, value := range p.RawHeaders() {
				hashText(hash, []byte(value))
			}
		}
		if p.IsLeaf() {
			hashText(hash, p.RawBody())
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:idLength/2])
}

// hashText adds a text with LF for each CRLF and no line end after it, and then its length. A hash takes every write.
func hashText(hash hash.Hash, text []byte) {
	text = bytes.TrimRight(text, "\r\n")
	length := 0
	for len(text) > 0 {
		end := bytes.Index(text, []byte("\r\n"))
		if end < 0 {
			end = len(text)
		}
		_, _ = hash.Write(text[:end])
		length += end
		text = text[min(end+1, len(text)):]
	}
	_, _ = hash.Write(binary.BigEndian.AppendUint64(nil, uint64(length)))
}

// stemOf returns the path of a message's page, without ".html". A folder for each year keeps folders small.
func stemOf(id string, date time.Time) string {
	if date.IsZero() {
		return messagesFolder + "undated/" + id
	}
	return messagesFolder + strconv.Itoa(date.Year()) + "/" + id
}

// idIn returns the id of the message that a page or a file below messagesFolder belongs to, or "".
func idIn(name string) string {
	inYear, isMessage := strings.CutPrefix(name, messagesFolder)
	_, rest, _ := strings.Cut(inYear, "/")
	if !isMessage || len(rest) < idLength {
		return ""
	}
	return rest[:idLength]
}

// hashOf returns the name of a file's content, and its size.
func hashOf(content io.WriterTo) (string, int64, error) {
	hash := sha256.New()
	size, err := content.WriteTo(hash)
	return hex.EncodeToString(hash.Sum(nil)[:fileHashLength/2]), size, err
}

// folderStem returns the path of a folder's list, without ".html". Its hash keeps apart
// names that differ only in case, or in characters that a file name cannot have.
func folderStem(folder string) string {
	const longestSlug = 40
	slug := strings.Join(strings.FieldsFunc(strings.ToLower(folder), isNoLetterOrDigit), "-")
	sum := sha256.Sum256([]byte(folder))
	return listsFolder + "folder-" + slug[:min(len(slug), longestSlug)] + "-" + hex.EncodeToString(sum[:8])
}

// isNoLetterOrDigit knows only lower-case ASCII, which needs no escape in a URL or a file name.
func isNoLetterOrDigit(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
