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
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// steersTerminal reports whether a character moves the cursor or reorders text.
func steersTerminal(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printable spells out the characters that could steer a terminal.
func printable(text string) string { return escapeControls(text, "") }

func printableLines(text string) string { return escapeControls(text, "\n\t") }

func escapeControls(text, allowed string) string {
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

type terminalWriter struct {
	out     io.Writer
	partial []byte // the start of a character, or a CR, that the last write ended in
}

func (w *terminalWriter) Write(p []byte) (int, error) {
	text := slices.Concat(w.partial, p)
	end := len(bytes.TrimSuffix(text, []byte("\r")))
	for i := max(end-utf8.UTFMax+1, 0); i < end; i++ {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			end = i
		}
	}
	w.partial = bytes.Clone(text[end:])
	_, err := io.WriteString(w.out, printableLines(strings.ReplaceAll(string(text[:end]), "\r\n", "\n")))
	return len(p), err
}
