package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/relink/relink/internal/ascii"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// steersTerminal reports whether a character moves the cursor or reorders text.
func steersTerminal(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printable spells out the characters that could steer a terminal.
func printable(text string) string { return escapeControls(text, "") }

// printableLines is printable for text with line ends and tabs.
func printableLines(text string) string { return escapeControls(text, "\n\t") }

func escapeControls(text, allowed string) string {
	if ascii.ValidPrint(text) {
		return text
	}
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, steersTerminal) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if steersTerminal(r) && !strings.ContainsRune(allowed, r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// stdout returns standard output, guarded if a message's bytes would reach a terminal.
func stdout() io.Writer {
	if isTerminal(os.Stdout) {
		return &terminalWriter{out: os.Stdout}
	}
	return os.Stdout
}

// terminalWriter passes text on as printableLines makes it.
type terminalWriter struct {
	out     io.Writer
	partial []byte // the start of a character, or a CR, that the last write ended in
}

func (w *terminalWriter) Write(p []byte) (int, error) {
	text := slices.Concat(w.partial, p)
	end := completeLength(text)
	w.partial = bytes.Clone(text[end:])
	lines := strings.ReplaceAll(string(text[:end]), "\r\n", "\n")
	_, err := io.WriteString(w.out, printableLines(lines))
	return len(p), err
}

// completeLength returns the length of text without a last character or line end that may be unfinished.
func completeLength(text []byte) int {
	if bytes.HasSuffix(text, []byte("\r")) {
		return len(text) - 1
	}
	for i := max(len(text)-utf8.UTFMax+1, 0); i < len(text); i++ {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}
