package imapbatch

import (
	"bytes"
	"encoding/hex"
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

// rawHeader returns the value of a message's first header of that name, still folded.
func rawHeader(data []byte, name string) string {
	var value []byte
	found := false
	for line := range bytes.Lines(data) {
		continues := line[0] == ' ' || line[0] == '\t'
		endsHeaders := len(bytes.TrimRight(line, "\r\n")) == 0
		switch {
		case found && continues:
			value = append(value, line...)
		case found || endsHeaders:
			return string(value)
		case !continues:
			field, rest, _ := bytes.Cut(line, []byte(":"))
			found = strings.EqualFold(string(bytes.TrimSpace(field)), name)
			if found {
				value = append(value, rest...)
			}
		}
	}
	return string(value)
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
