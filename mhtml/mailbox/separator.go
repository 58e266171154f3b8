package mailbox

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// dialect is the way that an mbox separates its messages. Its first line tells.
type dialect struct {
	// isMMDF is set for a line of four Ctrl-A before and after each message. There may be From lines too.
	isMMDF    bool
	firstLine []byte
}

const (
	fromPrefix = "From "
	mmdfMark   = "\x01\x01\x01\x01"
)

var (
	// usualDate matches "Jan  1 09:00:00 2027" and "1 Jan 2027 09:00", with any zone.
	usualDate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(` (?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2}),? +(?:\d{4} +\d\d?:\d\d|\d\d?:\d\d.* \d{4})`)
	})
	// anyTime matches a time of day, a date in numbers, or seconds since 1970.
	anyTime = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\d:\d\d|\d+[-./]\d\d?[-./]\d+|\d{9}`)
	})
)

func startsMbox(head []byte) bool {
	head = afterLeadingBlanks(head)
	return header.IsEnvelope(head) || startsWithMark(head)
}

func afterLeadingBlanks(head []byte) []byte {
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	return bytes.TrimLeft(head, "\r\n")
}

func startsWithMark(text []byte) bool {
	rest, found := bytes.CutPrefix(text, []byte(mmdfMark))
	return found && (len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r')
}

func dialectOf(head []byte) dialect {
	line, _, _ := transfer.CutLine(afterLeadingBlanks(head))
	return dialect{isMMDF: startsWithMark(line), firstLine: bytes.Clone(line[:min(len(line), lineContext)])}
}

// hasOtherDates reports whether the From lines have a date that is not an English one with a year of four digits.
func (d dialect) hasOtherDates() bool {
	_, date := splitFromLine(d.firstLine)
	return hasDigit(date) && !usualDate().Match(d.firstLine)
}

func splitFromLine(line []byte) (sender, date []byte) {
	rest := bytes.TrimSpace(bytes.TrimPrefix(line, []byte(fromPrefix)))
	if end := bytes.IndexAny(rest, " \t"); end >= 0 {
		return rest[:end], rest[end:]
	}
	return rest, nil
}

func hasDigit(text []byte) bool { return bytes.ContainsAny(text, "0123456789") }

// prefix returns what each separator starts with.
func (d dialect) prefix() string {
	if d.isMMDF {
		return mmdfMark
	}
	return fromPrefix
}

// skipSeparator returns what follows the separator at the start of text.
func (d dialect) skipSeparator(text []byte) []byte {
	text = afterLeadingBlanks(text)
	if d.isMMDF && startsWithMark(text) {
		_, _, text = transfer.CutLine(text)
	}
	if !d.isMMDF || header.IsEnvelope(text) {
		_, _, text = transfer.CutLine(text)
	}
	return text
}

// isSeparator tells a separator at the start of text from a line of a body,
// which not every program quotes. The less the line itself shows, the more it
// takes of the other two signs: a blank line before it, and a header block after.
func (d dialect) isSeparator(before, text []byte) bool {
	if d.isMMDF {
		return startsWithMark(text)
	}
	line, _, rest := transfer.CutLine(text)
	if !header.IsEnvelope(line) {
		return false
	}
	afterBlank := blankLineLength(before) > 0 || len(bytes.Trim(before, "\r\n")) == 0
	if afterBlank && opensForwardedMessage(before) {
		return false
	}
	if (afterBlank || header.StartsWithField(rest)) && usualDate().Match(line) {
		return true
	}
	if !startsHeaderBlock(rest) {
		return false
	}
	sender, date := splitFromLine(line)
	if len(date) == 0 { // Netscape and Thunderbird can write "From -" or a bare "From ".
		return afterBlank || len(sender) <= 1
	}
	// Mailboxes get joined, so a plain enough line counts in any of them.
	if isEnvelopeSender(sender) && anyTime().Match(date) {
		return true
	}
	return hasDigit(date) && d.hasOtherDates()
}

func isEnvelopeSender(sender []byte) bool {
	return bytes.Contains(sender, []byte("@")) || string(sender) == "-" || bytes.EqualFold(sender, []byte("MAILER-DAEMON"))
}

// startsHeaderBlock reports whether text starts with fields, and either a
// well-known one is among them or they go on past a good part of the context.
func startsHeaderBlock(text []byte) bool {
	if !header.StartsWithField(text) {
		return false
	}
	if header.KnownFieldAhead(text) >= 0 {
		return true
	}
	length := 0
	for line := range bytes.Lines(text) {
		if !header.StartsWithField(line) && line[0] != ' ' && line[0] != '\t' {
			break
		}
		length += len(line)
	}
	return length > lineContext*3/4
}

// opensForwardedMessage reports whether text ends with the header block of a message/rfc822 part.
func opensForwardedMessage(text []byte) bool {
	forwarded := []byte("message/rfc822")
	if !bytes.Contains(text, forwarded) { // This search is much the quicker.
		return false
	}
	mediaType := bytes.LastIndex(text, forwarded)
	lineStart := bytes.LastIndexByte(text[:mediaType], '\n') + 1
	h, _ := header.Read(text, lineStart, len(text), func([]byte) bool { return true })
	return h.Body == len(text) && !h.NoBlank && h.Get("Content-Type") != ""
}

// quoteSeparators keeps new content from splitting its message in two.
func (d dialect) quoteSeparators(content []byte) []byte {
	var pieces [][]byte
	pieceStart := 0
	for offset := 0; ; {
		line := indexLine(content[offset:], d.prefix())
		if line < 0 {
			break
		}
		offset += line
		before := content[max(offset-lineContext, 0):offset]
		after := content[offset:min(offset+lineContext, len(content))]
		if d.isSeparator(before, after) {
			pieces = append(pieces, content[pieceStart:offset])
			pieceStart = offset
		}
	}
	if pieces == nil {
		return content
	}
	pieces = append(pieces, content[pieceStart:])
	return bytes.Join(pieces, []byte(">"))
}

// indexLine returns the offset of the first line after the first that starts with prefix, or -1.
func indexLine(text []byte, prefix string) int { return indexAfter(text, '\n', prefix) }

// indexAfter returns the first offset at which prefix follows a given byte, or -1. It leaps to
// the prefix's last byte and to its first by turns: base64 has no space, and text few of "F".
func indexAfter(text []byte, before byte, prefix string) int {
	last := len(prefix) - 1
	for offset := 1; offset+last < len(text); offset++ {
		offset = ascii.IndexFrom(text, offset+last, prefix[last]) - last
		offset = ascii.IndexFrom(text, offset, prefix[0])
		if text[offset-1] == before && bytes.HasPrefix(text[offset:], []byte(prefix)) {
			return offset
		}
	}
	return -1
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
