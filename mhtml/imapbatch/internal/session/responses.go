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
)

// maxLiteral bounds the memory that one response can claim.
const maxLiteral = 1<<31 - 1

var errHugeLiteral = errors.New("the server announced more than 2 GiB at once")

// responseReader splits what the server sends into responses. Those to APPEND go
// to the appendWriter. The others go to go-imap, with the three forms that it
// cannot handle put in a form that it can: see hideRev2, escapeKeywords and readWithUIDFirst.
type responseReader struct {
	server *bufio.Reader
	divert func(line []byte) bool
	bye    atomic.Pointer[string] // the text of a BYE, which go-imap drops

	ready       []byte // for go-imap to read next
	literalLeft int64  // bytes after those that pass through as they are
	continues   bool   // the next line is the rest of a response
	inFetch     bool
}

func newResponseReader(server io.Reader, divert func(line []byte) bool) *responseReader {
	return &responseReader{server: bufio.NewReaderSize(server, 64<<10), divert: divert}
}

func (r *responseReader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 && r.literalLeft == 0 {
		if err := r.readLine(); err != nil {
			return 0, err
		}
	}
	if len(r.ready) > 0 {
		n := copy(p, r.ready)
		r.ready = r.ready[n:]
		return n, nil
	}
	n, err := r.server.Read(p[:min(int64(len(p)), r.literalLeft)])
	r.literalLeft -= int64(n)
	return n, err
}

func (r *responseReader) readLine() error {
	line, err := r.server.ReadBytes('\n')
	if err != nil {
		return err
	}
	if !r.continues {
		if r.divert(line) {
			return nil
		}
		if text, ok := byeText(line); ok {
			r.bye.Store(&text)
		}
		kind := responseKind(line)
		r.inFetch = kind == "FETCH"
		switch kind {
		case "OK", "NO", "BAD", "BYE", "PREAUTH", "CAPABILITY", "FLAGS", "+":
			r.ready = escapeKeywords(hideRev2(line)) // Their text may end like the start of a literal.
			return nil
		}
	}
	size, hasLiteral := literalSize(line)
	if r.inFetch {
		if hasLiteral && !r.continues && findUID(line) == nil {
			return r.readWithUIDFirst(line)
		}
		line = escapeKeywords(line)
	}
	r.ready = line
	r.literalLeft = size
	r.continues = hasLiteral
	return nil
}

// readWithUIDFirst reads the rest of a FETCH response that has a literal before its UID,
// and repeats the UID at the start. go-imap would otherwise discard the message.
func (r *responseReader) readWithUIDFirst(line []byte) error {
	var response bytes.Buffer
	var uid []byte
	for {
		response.Write(escapeKeywords(line))
		size, hasLiteral := literalSize(line)
		if !hasLiteral {
			break
		}
		if int64(response.Len())+size > maxLiteral {
			return errHugeLiteral
		}
		if _, err := io.CopyN(&response, r.server, size); err != nil {
			return err
		}
		var err error
		line, err = r.server.ReadBytes('\n')
		if err != nil {
			return err
		}
		if uid == nil {
			uid = findUID(line)
		}
	}
	r.ready = response.Bytes()
	if uid != nil {
		items := bytes.IndexByte(r.ready, '(') + 1
		r.ready = slices.Insert(r.ready, items, fmt.Appendf(nil, "UID %s ", uid)...)
	}
	return nil
}

// responseKind returns "OK" for "T1 OK done", "FETCH" for "* 5 FETCH (UID 9)" and "+" for a go-ahead.
func responseKind(line []byte) string {
	if line[0] == '+' {
		return "+"
	}
	words := bytes.Fields(line[:min(len(line), 64)])
	for _, word := range words[min(1, len(words)):] {
		if word[0] < '0' || word[0] > '9' {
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
	i := slices.IndexFunc(words, func(word []byte) bool { return bytes.EqualFold(word, []byte("UID")) })
	if i < 0 || i+1 == len(words) {
		return nil
	}
	return words[i+1]
}

func byeText(line []byte) (string, bool) {
	if !hasPrefixFold(line, "* BYE") {
		return "", false
	}
	return string(bytes.TrimSpace(line[len("* BYE"):])), true
}

// hideRev2 replaces the capability IMAP4rev2 by the extensions that it includes. A
// server that offers both revisions speaks the first until told otherwise, but go-imap
// sends names and searches in the manner of the second as soon as it sees the offer.
func hideRev2(line []byte) []byte {
	const rev2 = " IMAP4REV2"
	upper := asciiUpper(line)
	at := bytes.Index(upper, []byte(rev2))
	if at < 0 || !bytes.Contains(upper, []byte("CAPABILITY ")) || !bytes.Contains(upper, []byte(" IMAP4REV1")) {
		return line
	}
	return slices.Concat(line[:at], []byte(" NAMESPACE UIDPLUS MOVE LITERAL- SASL-IR"), line[at+len(rev2):])
}

// findFlags returns the span inside the parentheses of FLAGS or PERMANENTFLAGS.
func findFlags(line []byte) (start, end int, ok bool) {
	const opening = "FLAGS ("
	start = bytes.Index(asciiUpper(line), []byte(opening))
	if start < 0 {
		return 0, 0, false
	}
	start += len(opening)
	length := bytes.IndexByte(line[start:], ')')
	return start, start + length, length >= 0
}

func hasPrefixFold(line []byte, prefix string) bool {
	return len(line) >= len(prefix) && strings.EqualFold(string(line[:len(prefix)]), prefix)
}

// asciiUpper is bytes.ToUpper that keeps every offset.
func asciiUpper(line []byte) []byte {
	upper := bytes.Clone(line)
	for i, c := range upper {
		if 'a' <= c && c <= 'z' {
			upper[i] = c - 'a' + 'A'
		}
	}
	return upper
}
