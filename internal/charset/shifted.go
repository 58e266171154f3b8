package charset

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/cention-sany/utf7"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/relink/relink/internal/ascii"
)

const (
	escape   = "\x1b"
	shiftOut = "\x0e"
	shiftIn  = "\x0f"
)

// The charsets with shifts.
var (
	utf7Charset = &Charset{Name: "utf-7", encoding: utf7.UTF7, shifts: &shifts{"+", utf7RunLength, (*pieceReader).decodeUTF7}}
	hzCharset   = &Charset{Name: "hz-gb-2312", encoding: simplifiedchinese.HZGB2312, shifts: &shifts{"~", hzRunLength, (*pieceReader).decodeWhole}}
	iso2022JP   = &Charset{Name: "iso-2022-jp", encoding: japanese.ISO2022JP, shifts: &shifts{escape, japaneseRunLength, (*pieceReader).decodeWhole}}
	iso2022JP2  = &Charset{Name: "iso-2022-jp-2", encoding: japanese.ISO2022JP, shifts: &shifts{escape, multilingualRunLength, (*pieceReader).decodeMultilingual}}
	// No library writes ISO-2022-KR, so new text in it is limited to ASCII.
	iso2022KR = &Charset{Name: "iso-2022-kr", encoding: asciiOnly(), shifts: &shifts{escape + shiftOut + shiftIn, koreanRunLength, (*pieceReader).decodeKorean}}
)

func asciiOnly() encoding.Encoding {
	e, _ := ianaindex.IANA.Encoding("us-ascii") // The index has this name.
	return e
}

// decodeWhole leaves a run to the charset's own decoder.
func (r *pieceReader) decodeWhole(run []byte) []byte { return decodeWith(r.charset.encoding, run) }

// lengthThrough returns the length of src up to and including the first of ends,
// or through the end of the line: a shift that is never closed ends there.
func lengthThrough(src []byte, ends ...string) int {
	for i := range src {
		if src[i] == '\n' {
			return i + 1
		}
		for _, end := range ends {
			if src[i] == end[0] && bytes.HasPrefix(src[i:], []byte(end)) {
				return i + len(end)
			}
		}
	}
	return len(src)
}

// utf7RunLength follows RFC 2152. The run takes in the character that ends it.
func utf7RunLength(src []byte) int {
	const base64Letters = ascii.Alphanumerics + "+/"
	end := 1
	for end < len(src) && strings.IndexByte(base64Letters, src[end]) >= 0 {
		end++
	}
	return min(end+1, len(src))
}

// decodeUTF7 marks a damaged run and keeps it, since it is often plain text with a bare "+".
func (*pieceReader) decodeUTF7(run []byte) []byte {
	text, err := utf7.UTF7.NewDecoder().Bytes(run)
	if err != nil {
		text = append([]byte(replacement), run[1:]...)
	}
	return bytes.ToValidUTF8(text, []byte(replacement))
}

// hzRunLength follows RFC 1843. Between "~{" and "~}", bytes come in pairs.
func hzRunLength(src []byte) int {
	if !bytes.HasPrefix(src, []byte("~{")) {
		return min(2, len(src))
	}
	for i := 2; i < len(src); i += 2 {
		if src[i] == '\r' || src[i] == '\n' {
			return i
		}
		if bytes.HasPrefix(src[i:], []byte("~}")) {
			return i + 2
		}
	}
	return len(src)
}

// The escape sequences that choose a character set, without their first byte.
var (
	japaneseDesignations     = []string{"(B", "(J", "(I", "$@", "$B", "$(D"}
	multilingualDesignations = append([]string{"$A", "$(A", "$(C"}, japaneseDesignations...)
)

// japaneseRunLength follows RFC 1468.
func japaneseRunLength(src []byte) int { return designatedRunLength(src, japaneseDesignations) }

// designatedRunLength reads JIS X 0201 Roman as ASCII. An escape byte that chooses no set,
// such as that of a terminal's colour code, stands alone, so that the links after it can be changed.
func designatedRunLength(src []byte, designations []string) int {
	for _, designation := range designations {
		if bytes.HasPrefix(src[len(escape):], []byte(designation)) {
			return lengthThrough(src, escape+"(B", escape+"(J")
		}
	}
	return len(escape)
}

// multilingualRunLength follows RFC 1554. A single shift, and the choice of its set, leave ASCII in force.
func multilingualRunLength(src []byte) int {
	if bytes.HasPrefix(src, []byte(escape+".")) || bytes.HasPrefix(src, []byte(escape+"N")) {
		return min(len(escape+".A"), len(src))
	}
	return designatedRunLength(src, multilingualDesignations)
}

// decodeMultilingual cuts a run of ISO-2022-JP-2 at its escape sequences,
// and gives each stretch to the decoder of its character set.
func (r *pieceReader) decodeMultilingual(run []byte) []byte {
	var text []byte
	designation := "(B"
	for stretch := range strings.SplitSeq(string(run[1:]), escape) {
		sequence, characters := cutEscapeSequence(stretch)
		switch {
		case sequence == ".A" || sequence == ".F":
			r.greek = sequence == ".F"
		case sequence == "N" && characters != "":
			text = utf8.AppendRune(text, r.decodeSingleShift(characters[0]))
			characters = characters[1:]
		default:
			designation = sequence
		}
		text = append(text, decodeDesignated(designation, characters)...)
	}
	return text
}

func (r *pieceReader) decodeSingleShift(c byte) rune {
	if r.greek {
		return charmap.ISO8859_7.DecodeByte(c | 0x80)
	}
	return charmap.ISO8859_1.DecodeByte(c | 0x80)
}

// cutEscapeSequence splits what follows an escape byte after the sequence's final byte.
func cutEscapeSequence(s string) (sequence, rest string) {
	intermediates := len(s) - len(strings.TrimLeft(s, "$()."))
	end := min(intermediates+1, len(s))
	return s[:end], s[end:]
}

func decodeDesignated(designation, characters string) []byte {
	switch designation {
	case "$A", "$(A":
		return decodeAsEUC(simplifiedchinese.GBK, []byte(characters))
	case "$(C":
		return decodeAsEUC(korean.EUCKR, []byte(characters))
	}
	return decodeWith(japanese.ISO2022JP, []byte(escape+designation+characters))
}

// decodeAsEUC decodes a double-byte set by its EUC form, which has the same bytes with the high bit set.
func decodeAsEUC(euc encoding.Encoding, src []byte) []byte {
	raised := bytes.Clone(src)
	for i, c := range raised {
		if c > ' ' {
			raised[i] = c | 0x80
		}
	}
	return decodeWith(euc, raised)
}

// koreanHeader announces ISO-2022-KR, and stands for no character.
const koreanHeader = escape + "$)C"

// koreanRunLength follows RFC 1557.
func koreanRunLength(src []byte) int {
	switch {
	case bytes.HasPrefix(src, []byte(koreanHeader)):
		return len(koreanHeader)
	case src[0] == shiftOut[0]:
		return lengthThrough(src, shiftIn)
	}
	return 1
}

func (*pieceReader) decodeKorean(run []byte) []byte {
	if string(run) == koreanHeader {
		return nil
	}
	return decodeAsEUC(korean.EUCKR, bytes.Trim(run, shiftOut+shiftIn))
}
