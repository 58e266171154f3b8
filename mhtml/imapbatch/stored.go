package imapbatch

import (
	"bytes"
	"encoding/hex"
	"iter"
	"strings"

	"github.com/zeebo/xxh3"
)

// The hashes in this file are kept in state files and in the names of exported
// files, so their values must never change. They use no other code of the project.

// sumOf identifies a message's exact bytes.
func sumOf(data []byte) string {
	sum := xxh3.Hash128(data).Bytes()
	return hex.EncodeToString(sum[:])
}

// keyOf hashes a message's Message-ID, which even a server that rebuilds
// messages keeps. It is empty for a message that has none.
func keyOf(data []byte) string {
	id := rawHeader(data, "Message-ID")
	id = strings.Trim(withoutSpace(id), "<>")
	if id == "" {
		return ""
	}
	return sumOf([]byte(id))
}

// rawHeader returns the value of a message's first header of that name.
func rawHeader(data []byte, wanted string) string {
	for name, value := range rawHeaders(data) {
		if strings.EqualFold(name, wanted) {
			return value
		}
	}
	return ""
}

// rawHeaders yields the names of a message's headers with their values, still folded.
func rawHeaders(data []byte) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		emit := func(header []byte) bool {
			name, value, ok := strings.Cut(string(header), ":")
			return !ok || yield(strings.TrimSpace(name), value)
		}
		start, end := 0, 0
		for line := range bytes.Lines(data) {
			if len(bytes.TrimRight(line, "\r\n")) == 0 {
				break
			}
			if line[0] != ' ' && line[0] != '\t' {
				if !emit(data[start:end]) {
					return
				}
				start = end
			}
			end += len(line)
		}
		emit(data[start:end])
	}
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
