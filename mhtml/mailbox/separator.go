package mailbox

import (
	"bytes"
	"regexp"

	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

const fromPrefix = "From "

func startsMbox(head []byte) bool { return header.IsEnvelope(afterLeadingBlanks(head)) }

func afterLeadingBlanks(head []byte) []byte {
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	return bytes.TrimLeft(head, "\r\n")
}

// indexLine returns the offset of the first line after the first that starts
// with prefix, or -1. Among short lines it is faster than bytes.Index.
func indexLine(text []byte, prefix string) int {
	for offset := 0; ; {
		length := bytes.IndexByte(text[offset:], '\n')
		if length < 0 {
			return -1
		}
		offset += length + 1
		if len(text)-offset >= len(prefix) && text[offset] == prefix[0] && string(text[offset:offset+len(prefix)]) == prefix {
			return offset
		}
	}
}

var separatorDate = regexp.MustCompile(` (?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2}),? +(?:\d{4} +\d\d?:\d\d|\d\d?:\d\d.* \d{4})`)

// isSeparator tells a separator from a body line that begins with an unquoted
// "From ". Of three signs it takes two: a date, a blank line before, a header after.
func isSeparator(before, text []byte) bool {
	line, _, rest := transfer.CutLine(text)
	if !header.IsEnvelope(line) {
		return false
	}
	afterBlank := blankLineLength(before) > 0 || len(bytes.Trim(before, "\r\n")) == 0
	if afterBlank && opensForwardedMessage(before) {
		return false
	}
	nameEnd, _ := header.SplitField(rest)
	// Netscape and Thunderbird can write "From -" or a bare "From ", with no date.
	if sender := bytes.TrimSpace(line[len("From "):]); len(sender) <= 1 || afterBlank && !bytes.Contains(sender, []byte(" ")) {
		return nameEnd > 0 && header.KnownFieldAhead(rest) >= 0
	}
	return (afterBlank || nameEnd > 0) && separatorDate.Match(line)
}

// blankLineLength returns the length of the blank line that text ends with, or 0.
func blankLineLength(text []byte) int {
	switch {
	case bytes.HasSuffix(text, []byte("\n\n")):
		return 1
	case bytes.HasSuffix(text, []byte("\n\r\n")):
		return 2
	}
	return 0
}

// opensForwardedMessage reports whether text ends with the heading of a message/rfc822 part.
func opensForwardedMessage(text []byte) bool {
	i := bytes.LastIndex(text, []byte("message/rfc822"))
	if i < 0 {
		return false
	}
	h, _ := header.Read(text, bytes.LastIndexByte(text[:i], '\n')+1, len(text), func([]byte) bool { return true })
	return h.Body == len(text) && !h.NoBlank && h.Get("Content-Type") != ""
}
