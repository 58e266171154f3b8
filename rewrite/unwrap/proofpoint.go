package unwrap

import (
	"strings"
	"unicode/utf8"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/rewrite/internal/markup"
)

func proofpointV1(wrapper uri.URI) string {
	return decodeProofpointTarget(parameter(wrapper, "u"))
}

var proofpointV2Letters = strings.NewReplacer("-", "%", "_", "/")

func proofpointV2(wrapper uri.URI) string {
	return decodeProofpointTarget(proofpointV2Letters.Replace(parameter(wrapper, "u")))
}

// decodeProofpointTarget also decodes character references, because versions 1
// and 2 wrap an attribute's value as it stands in the HTML.
func decodeProofpointTarget(encoded string) string {
	return string(markup.Unescape([]byte(percentDecode(encoded)), nil))
}

const proofpointV3Prefix = "/v3/__"

// proofpointV3 reads TARGET__;REMOVED!..., where the characters that were removed from the target are in base64.
func proofpointV3(wrapper uri.URI) string {
	rest := strings.TrimPrefix(wrapper.Path, proofpointV3Prefix) + wrapper.Query + wrapper.Fragment
	end := strings.LastIndex(rest, "__;")
	if end < 0 {
		return ""
	}
	encoded, _, _ := strings.Cut(rest[end+len("__;"):], "!")
	removed, err := decodeBase64(strings.TrimRight(encoded, "$"))
	if err != nil {
		return ""
	}
	return restoreSlash(putBack(rest[:end], removed))
}

// runLengths spells the length of a run, from 2.
const runLengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

// putBack fills the marks in a target: "*" stands for one removed character, and
// "**X" for a run of removed bytes. It returns "" if too few were removed.
func putBack(marked string, removed []byte) string {
	var target []byte
	for {
		text, rest, hasMark := strings.Cut(marked, "*")
		target = append(target, text...)
		if !hasMark {
			return string(target)
		}
		_, size := utf8.DecodeRune(removed)
		if len(rest) > 1 && rest[0] == '*' && strings.IndexByte(runLengths, rest[1]) >= 0 {
			size = strings.IndexByte(runLengths, rest[1]) + 2
			rest = rest[2:]
		}
		if size == 0 || size > len(removed) {
			return ""
		}
		target = append(target, removed[:size]...)
		removed = removed[size:]
		marked = rest
	}
}
