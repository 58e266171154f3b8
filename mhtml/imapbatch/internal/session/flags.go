package session

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
)

// keywordEscape starts two hexadecimal digits that stand for a byte of a keyword. go-imap takes it as part of an atom.
const keywordEscape = 0xFF

func isAtomByte(c byte) bool {
	return ' ' < c && c < 0x7F && strings.IndexByte(`(){%*"\]`, c) < 0
}

// IsStandardFlag reports whether a flag keeps to the grammar of RFC 9051.
// Some servers allow more, such as Gmail's keywords with "]".
func IsStandardFlag(flag imap.Flag) bool {
	name := []byte(strings.TrimPrefix(string(flag), `\`))
	return len(name) > 0 && !slices.ContainsFunc(name, func(c byte) bool { return !isAtomByte(c) })
}

// escapeKeywords escapes, in a line's list of flags, the bytes at which go-imap would drop the connection.
func escapeKeywords(line []byte) []byte {
	start, end, ok := findFlags(line)
	if !ok {
		return line
	}
	var flags []string
	for flag := range strings.SplitSeq(string(line[start:end]), " ") {
		if flag != "" {
			flags = append(flags, escapeKeyword(imap.Flag(flag)))
		}
	}
	return slices.Concat(line[:start], []byte(strings.Join(flags, " ")), line[end:])
}

func escapeKeyword(flag imap.Flag) string {
	if flag == imap.FlagWildcard || IsStandardFlag(flag) {
		return string(flag)
	}
	var escaped []byte
	for _, c := range []byte(flag) {
		if isAtomByte(c) {
			escaped = append(escaped, c)
		} else {
			escaped = append(escaped, keywordEscape)
			escaped = fmt.Appendf(escaped, "%02x", c)
		}
	}
	return string(escaped)
}

func unescapeKeyword(flag imap.Flag) imap.Flag {
	pieces := strings.Split(string(flag), string([]byte{keywordEscape}))
	for i := 1; i < len(pieces); i++ {
		digits := pieces[i][:min(2, len(pieces[i]))]
		c, _ := hex.DecodeString(digits) // escapeKeyword wrote them.
		pieces[i] = string(c) + pieces[i][len(digits):]
	}
	return imap.Flag(strings.Join(pieces, ""))
}

// readFlags returns flags as the server spelled them, in a fixed order, and without \Recent, which only a server may set.
func readFlags(parsed []imap.Flag) []imap.Flag {
	var flags []imap.Flag
	for _, flag := range parsed {
		if !strings.EqualFold(string(flag), `\Recent`) {
			flags = append(flags, unescapeKeyword(flag))
		}
	}
	slices.Sort(flags)
	return flags
}

func hasFlag(flags []imap.Flag, flag imap.Flag) bool {
	return slices.ContainsFunc(flags, func(f imap.Flag) bool { return strings.EqualFold(string(f), string(flag)) })
}
