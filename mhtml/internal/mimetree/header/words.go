package header

import (
	"strings"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// DecodeWords decodes the encoded words of RFC 2047. Unlike mime.WordDecoder it
// takes a language tag, missing padding, a character that is split across two
// words, and an unknown charset, whose text it guesses.
func DecodeWords(value string) string {
	text, _ := decodeWords(value)
	return text
}

// WordsProblem says why [DecodeWords] may not give what the sender wrote.
func WordsProblem(value string) charset.Problem {
	_, problem := decodeWords(value)
	return problem
}

func decodeWords(value string) (string, charset.Problem) {
	if !strings.Contains(value, "=?") {
		return value, charset.NoProblem
	}
	var d wordDecoder
	afterWord := false
	for {
		before, w, rest, found := cutWord(value)
		if !found {
			d.addText(value)
			return d.text.String(), d.problem
		}
		if !afterWord || strings.Trim(before, space) != "" { // Space between two words is dropped.
			d.addText(before)
		}
		d.addWord(w)
		afterWord = true
		value = rest
	}
}

// word is an encoded word without its Q or B encoding.
type word struct {
	label   string // of its charset
	content []byte
}

// cutWord splits s around its first encoded word.
func cutWord(s string) (before string, w word, rest string, found bool) {
	for start := 0; ; start += len("=?") {
		distance := strings.Index(s[start:], "=?")
		if distance < 0 {
			return s, word{}, "", false
		}
		start += distance
		w, rest, found = readWord(s[start+len("=?"):])
		if found {
			return s[:start], w, rest, true
		}
	}
}

// readWord reads charset?encoding?text?= from the start of s.
func readWord(s string) (w word, rest string, ok bool) {
	fields := strings.SplitN(s, "?", 4)
	if len(fields) < 4 || fields[0] == "" || strings.ContainsAny(fields[0], space) {
		return word{}, "", false
	}
	rest, ok = strings.CutPrefix(fields[3], "=")
	if !ok {
		return word{}, "", false
	}
	w.label, _, _ = strings.Cut(fields[0], "*") // RFC 2231 section 5 adds a language.
	text := fields[2]
	switch fields[1] {
	case "B", "b":
		w.content = transfer.Base64.Decode(nil, []byte(text)).Content
	case "Q", "q":
		// As an escape, a space at the end is not taken for padding.
		text = strings.ReplaceAll(strings.ReplaceAll(text, "_", " "), " ", "=20")
		w.content = transfer.QuotedPrintable.Decode(nil, []byte(text)).Content
	default:
		return word{}, "", false
	}
	return w, rest, true
}

// wordDecoder joins neighbouring words of one charset before it decodes them.
type wordDecoder struct {
	text    strings.Builder
	pending word
	problem charset.Problem
}

func (d *wordDecoder) addWord(w word) {
	// In UTF-7 the end of a word also ends a shifted run.
	if !strings.EqualFold(w.label, d.pending.label) || strings.HasSuffix(w.label, "-7") {
		d.flush()
	}
	d.pending.label = w.label
	d.pending.content = append(d.pending.content, w.content...)
}

func (d *wordDecoder) addText(text string) {
	d.flush()
	d.text.WriteString(text)
}

func (d *wordDecoder) flush() {
	if len(d.pending.content) == 0 {
		return
	}
	text, problem := charset.Text(d.pending.content, d.pending.label)
	if problem != charset.NoProblem {
		d.problem = problem
	}
	d.text.WriteString(strings.ReplaceAll(string(text), "\ufeff", "")) // Each word may have a byte order mark.
	d.pending = word{}
}
