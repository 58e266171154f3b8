package unwrap

import (
	"encoding/base64"
	"regexp"
	"strings"
	"unicode/utf8"
)

func isProofpoint(host string) bool {
	return host == "urldefense.com" || host == "urldefense.proofpoint.com" || host == "urldefense.us"
}

var proofpointV2Letters = strings.NewReplacer("-", "%", "_", "/")

// runLengths spells the length of a run, from 2.
const runLengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

var singleSlash = regexp.MustCompile(`^(?i:https?):/[^/]`)

// proofpointV3 reads TARGET__;REMOVED!..., where each "*" in the target stands
// for one removed character and "**X" for a run of removed bytes.
func proofpointV3(s string) string {
	end := strings.LastIndex(s, "__;")
	if end < 0 {
		return ""
	}
	encoded, _, _ := strings.Cut(s[end+len("__;"):], "!")
	removed, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(encoded, "=$"))
	if err != nil {
		return ""
	}
	var target []byte
	for rest, marked := s[:end], true; marked; {
		var text string
		if text, rest, marked = strings.Cut(rest, "*"); !marked {
			target = append(target, text...)
			break
		}
		_, size := utf8.DecodeRune(removed)
		if len(rest) > 1 && rest[0] == '*' && strings.IndexByte(runLengths, rest[1]) >= 0 {
			size, rest = strings.IndexByte(runLengths, rest[1])+2, rest[2:]
		}
		if size == 0 || size > len(removed) {
			return ""
		}
		target, removed = append(append(target, text...), removed[:size]...), removed[size:]
	}
	if singleSlash.Match(target) { // Some gateways fold the double slash.
		return strings.Replace(string(target), ":/", "://", 1)
	}
	return string(target)
}
