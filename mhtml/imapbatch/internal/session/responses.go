package session

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/relink/relink/internal/ascii"
)

const (
	// maxResponse bounds the memory that one response can claim.
	maxResponse = 1<<31 - 1
	// maxKeptBuffer is the most memory that is kept from one response for the next.
	maxKeptBuffer = 4 << 20
)

var errHugeResponse = errors.New("the server announced more than 2 GiB at once")

// responseReader splits what the server sends into responses. Those to APPEND go
// to the appendWriter. The others go to go-imap, with the three forms that it
// cannot handle put in a form that it can: see hideRev2, escapeKeywords and readFetch.
//
// go-imap gets a response only once it is whole, as its goroutines race when a literal is cut off.
type responseReader struct {
	server *bufio.Reader
	divert func(line []byte) bool
	bye    atomic.Pointer[string] // the text of a BYE, which go-imap drops

	response []byte
	unread   []byte // the end of response
}

func newResponseReader(server io.Reader, divert func(line []byte) bool) *responseReader {
	return &responseReader{server: bufio.NewReaderSize(server, 64<<10), divert: divert}
}

func (r *responseReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if cap(r.response) > maxKeptBuffer {
			r.response = nil
		}
		r.response = r.response[:0]
		if err := r.readResponse(); err != nil {
			return 0, err
		}
		r.unread = r.response
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *responseReader) readResponse() error {
	line, err := r.server.ReadBytes('\n')
	if err != nil || r.divert(line) {
		return err
	}
	if text, ok := byeText(line); ok {
		r.bye.Store(&text)
	}
	switch responseKind(line) {
	case "OK", "NO", "BAD", "BYE", "PREAUTH", "CAPABILITY", "FLAGS", "+":
		// These are one line, even if their text ends like the start of a literal.
		r.response = append(r.response, escapeKeywords(hideRev2(line))...)
		return nil
	case "FETCH":
		return r.readFetch(line)
	}
	return r.readRest(line, func(line []byte) []byte { return line })
}

// readFetch repeats, at the start of a response, a UID that follows a literal. go-imap would otherwise discard the message.
func (r *responseReader) readFetch(first []byte) error {
	var uid []byte
	err := r.readRest(first, func(line []byte) []byte {
		if uid == nil {
			uid = findUID(line)
		}
		return escapeKeywords(line)
	})
	if err == nil && uid != nil && findUID(first) == nil {
		items := bytes.IndexByte(r.response, '(') + 1
		r.response = slices.Insert(r.response, items, fmt.Appendf(nil, "UID %s ", uid)...)
	}
	return err
}

// readRest reads a response from its first line on, and passes each line outside its literals through a function.
func (r *responseReader) readRest(line []byte, edit func(line []byte) []byte) (err error) {
	for {
		r.response = append(r.response, edit(line)...)
		size, hasLiteral := literalSize(line)
		if !hasLiteral {
			return nil
		}
		if err := r.readLiteral(size); err != nil {
			return err
		}
		line, err = r.server.ReadBytes('\n')
		if err != nil {
			return err
		}
	}
}

func (r *responseReader) readLiteral(size int64) error {
	const roomForLastLine = 256
	start := len(r.response)
	if int64(start)+size > maxResponse-roomForLastLine {
		return errHugeResponse
	}
	r.response = slices.Grow(r.response, int(size)+roomForLastLine)[:start+int(size)]
	_, err := io.ReadFull(r.server, r.response[start:])
	return err
}

// responseKind returns "OK" for "T1 OK done", "FETCH" for "* 5 FETCH (UID 9)" and "+" for a go-ahead.
func responseKind(line []byte) string {
	if line[0] == '+' {
		return "+"
	}
	words := bytes.Fields(line[:min(len(line), 64)])
	for _, word := range words[min(1, len(words)):] {
		if !ascii.IsDigit(word[0]) {
			return strings.ToUpper(string(word))
		}
	}
	return ""
}

// literalSize reads the "{N}" that ends a line before a literal.
func literalSize(line []byte) (size int64, ok bool) {
	rest, ok := bytes.CutSuffix(bytes.TrimRight(line, "\r\n"), []byte("}"))
	if !ok {
		return 0, false
	}
	digits := rest[bytes.LastIndexByte(rest, '{')+1:]
	number, err := strconv.ParseUint(string(digits), 10, 62)
	if err != nil {
		return 0, false
	}
	return int64(number), true
}

// findUID returns the digits of the UID item in a line of a FETCH response, or nil.
func findUID(line []byte) []byte {
	if start, end, ok := findFlags(line); ok {
		line = slices.Concat(line[:start], line[end:]) // A keyword may be called UID.
	}
	words := bytes.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" ()\r\n", c) })
	i := slices.IndexFunc(words, func(word []byte) bool { return ascii.EqualFold(word, "uid") })
	if i < 0 || i+1 == len(words) {
		return nil
	}
	return words[i+1]
}

func byeText(line []byte) (string, bool) {
	if !ascii.HasPrefixFold(line, "* bye") {
		return "", false
	}
	return string(bytes.TrimSpace(line[len("* BYE"):])), true
}

// hideRev2 replaces the capability IMAP4rev2 by the extensions that it includes. A
// server that offers both revisions speaks the first until told otherwise, but go-imap
// sends names and searches in the manner of the second as soon as it sees the offer.
func hideRev2(line []byte) []byte {
	const rev2 = " imap4rev2"
	lower := ascii.AppendLower(nil, line)
	at := bytes.Index(lower, []byte(rev2))
	if at < 0 || !bytes.Contains(lower, []byte("capability ")) || !bytes.Contains(lower, []byte(" imap4rev1")) {
		return line
	}
	return slices.Concat(line[:at], []byte(" NAMESPACE UIDPLUS MOVE LITERAL- SASL-IR"), line[at+len(rev2):])
}

// findFlags returns the span inside the parentheses of FLAGS or PERMANENTFLAGS.
func findFlags(line []byte) (start, end int, ok bool) {
	const opening = "flags ("
	start = bytes.Index(ascii.AppendLower(nil, line), []byte(opening))
	if start < 0 {
		return 0, 0, false
	}
	start += len(opening)
	length := bytes.IndexByte(line[start:], ')')
	return start, start + length, length >= 0
}
