package session

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/emersion/go-imap/v2"
)

// appendWriter writes APPEND commands beside go-imap, which has no MULTIAPPEND
// and waits a round trip before each large literal even where it need not.
type appendWriter struct {
	out     *bufio.Writer
	lastTag int

	mutex    sync.Mutex
	awaiting map[string]chan string // by tag, or "+" for the go-ahead to send a literal
}

func newAppendWriter(conn io.Writer) *appendWriter {
	return &appendWriter{out: bufio.NewWriterSize(conn, 128<<10), awaiting: map[string]chan string{}}
}

// expect returns the channel that gets the text of the next response with a tag.
func (w *appendWriter) expect(tag string) chan string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.awaiting[tag] = make(chan string, 1)
	return w.awaiting[tag]
}

// takeResponse reports whether a response was expected, and if so delivers it.
func (w *appendWriter) takeResponse(line []byte) bool {
	tag, text, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
	w.mutex.Lock()
	defer w.mutex.Unlock()
	response, ok := w.awaiting[string(tag)]
	if ok {
		delete(w.awaiting, string(tag))
		response <- string(text)
	}
	return ok
}

// appendCommand is one APPEND on its way to the server.
type appendCommand struct {
	session *Session
	out     *bufio.Writer // keeps the first error for Flush to return
	answer  chan string
	over    bool // the server has answered or gone, so no more may be written
}

func (s *Session) beginAppend(mailbox string) *appendCommand {
	w := s.appends
	w.lastTag++
	tag := "A" + strconv.Itoa(w.lastTag) // go-imap's tags start with T.
	c := &appendCommand{session: s, out: w.out, answer: w.expect(tag)}
	c.printf(`%s APPEND "%s"`, tag, escapeQuoted(encodeMailboxName(mailbox, s.Has(imap.CapIMAP4rev2))))
	return c
}

func (c *appendCommand) printf(format string, args ...any) {
	if !c.over {
		_, _ = fmt.Fprintf(c.out, format, args...)
	}
}

func (c *appendCommand) add(m *Message) {
	if len(m.Flags) > 0 {
		names := make([]string, len(m.Flags))
		for i, flag := range m.Flags {
			names[i] = string(flag)
		}
		c.printf(" (%s)", strings.Join(names, " "))
	}
	if !m.Date.IsZero() {
		c.printf(` "%s"`, m.Date.Format("02-Jan-2006 15:04:05 -0700"))
	}
	size := len(m.Content)
	if c.session.Has(imap.CapLiteralPlus) || c.session.Has(imap.CapLiteralMinus) && size <= 4096 { // RFC 7888
		c.printf(" {%d+}\r\n", size)
	} else {
		c.askToSend(size)
	}
	if !c.over {
		_, _ = c.out.Write(m.Content)
	}
}

// askToSend announces a literal, and waits until the server agrees or refuses.
func (c *appendCommand) askToSend(size int) {
	if c.over {
		return
	}
	goAhead := c.session.appends.expect("+")
	c.printf(" {%d}\r\n", size)
	c.flush()
	defer c.session.raw.expectAnswer()()
	select {
	case <-goAhead:
		return
	case text := <-c.answer:
		c.answer <- text // for wait
	case <-c.session.client.Closed():
	}
	c.over = true
	c.session.appends.takeResponse([]byte("+")) // The next go-ahead is go-imap's.
}

func (c *appendCommand) flush() {
	if c.out.Flush() == nil {
		return
	}
	c.over = true
	// After another failure than a timeout, reading goes on until it has the server's last words.
	if c.session.raw.timedOut.Load() {
		c.session.Abort()
	}
}

func (c *appendCommand) end() {
	c.printf("\r\n")
	c.flush()
}

// wait returns the UIDs of the command's messages.
func (c *appendCommand) wait(count int) (uids []imap.UID, err error) {
	err = c.session.await(func() error {
		var text string
		select {
		case text = <-c.answer:
		case <-c.session.client.Closed():
			if len(c.answer) == 0 {
				return io.ErrUnexpectedEOF
			}
			text = <-c.answer
		}
		uids, err = parseAppendAnswer(text, count)
		return err
	})
	return uids, err
}

// parseAppendAnswer reads a tagged response such as "OK [APPENDUID 14 1:3] done".
func parseAppendAnswer(answer string, count int) ([]imap.UID, error) {
	status, text, _ := strings.Cut(answer, " ")
	var code []string
	if inside, ok := strings.CutPrefix(text, "["); ok {
		inside, text, _ = strings.Cut(inside, "]")
		code = strings.Fields(strings.ToUpper(inside))
	}
	status = strings.ToUpper(status)
	if status != "OK" {
		refusal := &imap.Error{Type: imap.StatusResponseType(status), Text: strings.TrimSpace(text)}
		if len(code) > 0 {
			refusal.Code = imap.ResponseCode(code[0])
		}
		return nil, refusal
	}
	if len(code) == 3 && code[0] == "APPENDUID" {
		if uids, ok := parseUIDs(code[2], count); ok {
			return uids, nil
		}
	}
	return make([]imap.UID, count), nil
}

// parseUIDs expands a set such as "1:3,7", which must have count members (RFC 4315 section 3).
func parseUIDs(set string, count int) (uids []imap.UID, ok bool) {
	for span := range strings.SplitSeq(set, ",") {
		first, last, isRange := strings.Cut(span, ":")
		if !isRange {
			last = first
		}
		from, fromErr := strconv.ParseUint(first, 10, 32)
		to, toErr := strconv.ParseUint(last, 10, 32)
		if fromErr != nil || toErr != nil {
			return nil, false
		}
		for uid := min(from, to); uid <= max(from, to) && len(uids) <= count; uid++ {
			uids = append(uids, imap.UID(uid))
		}
	}
	return uids, len(uids) == count
}

func escapeQuoted(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)
}

// encodeMailboxName is the modified UTF-7 of RFC 3501 section 5.1.3. Its result has no control character.
// For a server that speaks only IMAP4rev2 it keeps UTF-8, as go-imap does in the other commands.
func encodeMailboxName(name string, keepUTF8 bool) string {
	var encoded strings.Builder
	var units []byte // UTF-16 of the characters that wait to be written in base64
	writeUnits := func() {
		if len(units) > 0 {
			encoded.WriteString("&" + strings.ReplaceAll(base64.RawStdEncoding.EncodeToString(units), "/", ",") + "-")
			units = nil
		}
	}
	for _, c := range name {
		if unicode.IsControl(c) || c > unicode.MaxASCII && !keepUTF8 {
			for _, unit := range utf16.AppendRune(nil, c) {
				units = binary.BigEndian.AppendUint16(units, unit)
			}
			continue
		}
		writeUnits()
		encoded.WriteRune(c)
		if c == '&' {
			encoded.WriteByte('-')
		}
	}
	writeUnits()
	return encoded.String()
}
