package rtf

import (
	"bytes"
	"cmp"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/relink/relink/internal/charset"
)

// Origin says what an RTF body was made from.
type Origin uint8

// The origins.
const (
	Native   Origin = iota // it was written as RTF
	FromHTML               // it encapsulates HTML
	FromText               // it encapsulates plain text
)

// OriginOf looks among the first ten tokens, as MS-OXRTFEX section 2.2.3.1 says.
func OriginOf(rtf []byte) Origin {
	l := lexer{data: rtf}
	for range 10 {
		l.next()
		if l.token.kind != controlWord {
			continue
		}
		switch string(l.token.text) {
		case "fromhtml":
			return FromHTML
		case "fromtext":
			return FromText
		}
	}
	return Native
}

// Extract returns, in UTF-8, the HTML that an RTF body encapsulates, or else its text.
// The fallback charset applies if the RTF names none.
func Extract(rtf []byte, fallback *charset.Charset) []byte {
	e := extractor{
		lexer:          lexer{data: rtf},
		isHTML:         OriginOf(rtf) == FromHTML,
		defaultCharset: fallback,
		pendingCharset: fallback,
		fontCharsets:   map[int]*charset.Charset{},
		group:          group{fallbackLength: 1},
		out:            make([]byte, 0, len(rtf)),
	}
	e.run()
	e.flush()
	return e.out
}

// destination says what a group's text is for.
type destination uint8

const (
	body destination = iota
	fontTable
	htmlTag
	fieldInstruction
)

// group is the state that a group inherits, and that its end restores.
type group struct {
	destination    destination
	font           int
	fallbackLength int    // how many characters follow \u for readers without Unicode
	rtfOnly        bool   // within \htmlrtf: it was not in the original HTML
	hidden         bool   // within \v
	link           []byte // the target of a HYPERLINK field, to be written when this group ends
}

// maxGroupDepth bounds the stack. Deeper groups share one state, and their text is still read.
const maxGroupDepth = 10_000

type extractor struct {
	lexer
	isHTML         bool
	defaultCharset *charset.Charset
	defaultFont    int
	fontCharsets   map[int]*charset.Charset

	group      group
	outer      []group
	extraDepth int  // past maxGroupDepth
	ignorable  bool // the last token was \*
	toSkip     int  // fallback characters that are yet to come

	instruction   []byte
	highSurrogate rune
	// Escapes give a character a byte at a time, so bytes wait until their run ends.
	pending        []byte
	pendingCharset *charset.Charset
	out            []byte
}

func (e *extractor) run() {
	for {
		e.next()
		switch e.token.kind {
		case groupStart:
			e.startGroup()
		case groupEnd:
			e.endGroup()
			if len(e.outer) == 0 && !e.isHTML {
				return // Padding may follow. In HTML, some writers leave a brace unescaped.
			}
		case controlWord:
			e.controlWord()
		case literalText:
			e.literalText()
		case endOfInput:
			return
		}
	}
}

func (e *extractor) startGroup() {
	e.toSkip = 0
	if len(e.outer) == maxGroupDepth {
		e.extraDepth++
		return
	}
	e.outer = append(e.outer, e.group)
	e.group.link = nil
}

func (e *extractor) endGroup() {
	e.toSkip = 0
	e.ignorable = false
	if e.extraDepth > 0 {
		e.extraDepth--
		return
	}
	if len(e.outer) == 0 {
		return
	}
	ended := e.group
	e.group = e.outer[len(e.outer)-1]
	e.outer = e.outer[:len(e.outer)-1]
	if ended.destination == fieldInstruction && e.group.destination != fieldInstruction {
		e.group.link = hyperlinkTarget(e.instruction)
		e.instruction = nil
	}
	if ended.link != nil {
		e.writeLink(ended.link)
	}
}

func (e *extractor) dropGroup() {
	e.skipGroup()
	e.endGroup()
}

func (e *extractor) controlWord() {
	if e.toSkip > 0 {
		e.toSkip--
		return
	}
	ignorable := e.ignorable
	e.ignorable = false
	number := e.token.number
	switch string(e.token.text) {
	case "*":
		e.ignorable = true
	case "htmltag":
		e.group.destination = htmlTag
	case "htmlrtf":
		e.group.rtfOnly = e.token.isOn()
	case "v":
		e.group.hidden = e.token.isOn()
	case "fonttbl":
		e.group.destination = fontTable
	case "fldinst":
		e.startInstruction()
	case "colortbl", "stylesheet", "info", "pict", "objdata", "listtable", "revtbl", "filetbl", "nonshppict":
		e.dropGroup()
	case "pntext", "listtext": // A list's bullets and numbers, which HTML makes by itself
		if e.isHTML {
			e.dropGroup()
		}
	case "ansicpg":
		e.defaultCharset = cmp.Or(charset.ForCodePage(number), e.defaultCharset)
	case "deff":
		e.defaultFont = number
		e.group.font = number
	case "f":
		e.group.font = number
	case "plain":
		e.group.font = e.defaultFont
		e.group.hidden = false
	case "fcharset":
		e.fontCharsets[e.group.font] = charset.ForCodePage(codePageOfFont(number))
	case "cpg":
		e.fontCharsets[e.group.font] = charset.ForCodePage(number)
	case "uc":
		e.group.fallbackLength = number
	case "u":
		e.writeUnit(rune(uint16(number)))
		e.toSkip = e.group.fallbackLength
	default:
		if ignorable {
			e.dropGroup()
		} else if text := textOf(e.token.text, e.isHTML); text != "" {
			e.write(text)
		}
	}
}

// isShown reports whether text at this point belongs in the output.
func (e *extractor) isShown() bool {
	switch e.group.destination {
	case htmlTag:
		return e.isHTML
	case body:
		if e.isHTML {
			return !e.group.rtfOnly && len(e.outer) > 0
		}
		return !e.group.hidden
	default:
		return false
	}
}

func (e *extractor) literalText() {
	skipped := min(max(e.toSkip, 0), len(e.token.text))
	e.toSkip -= skipped
	text := e.token.text[skipped:]
	if e.group.destination == fieldInstruction {
		e.instruction = append(e.instruction, text...)
	}
	if !e.isShown() {
		return
	}
	if e.token.isPlain && len(e.pending) == 0 {
		e.out = append(e.out, text...)
		return
	}
	// Markup is in the document's code page, and other text in its font's (MS-OXRTFEX section 2.2.3.2).
	current := e.defaultCharset
	if e.group.destination == body {
		current = cmp.Or(e.fontCharsets[e.group.font], current)
	}
	if current != e.pendingCharset {
		e.flush()
		e.pendingCharset = current
	}
	e.pending = append(e.pending, text...)
}

func (e *extractor) flush() {
	if len(e.pending) == 0 {
		return
	}
	e.out = append(e.out, e.pendingCharset.Decode(e.pending)...)
	e.pending = e.pending[:0]
}

func (e *extractor) write(text string) {
	if e.isShown() {
		e.flush()
		e.out = append(e.out, text...)
	}
}

// writeUnit writes one UTF-16 code unit.
func (e *extractor) writeUnit(unit rune) {
	const firstLowSurrogate = 0xDC00
	if !e.isShown() || unit == 0 {
		return
	}
	if utf16.IsSurrogate(unit) {
		if unit < firstLowSurrogate {
			e.highSurrogate = unit
			return
		}
		unit = utf16.DecodeRune(e.highSurrogate, unit)
	}
	e.highSurrogate = 0
	e.flush()
	e.out = utf8.AppendRune(e.out, unit)
}

func (e *extractor) startInstruction() {
	if e.isHTML {
		e.dropGroup() // The HTML has its own links.
		return
	}
	e.group.destination = fieldInstruction
}

// hyperlinkTarget returns the URL in a field instruction such as `HYPERLINK "https://example.org/"`, or nil.
func hyperlinkTarget(instruction []byte) []byte {
	rest, found := bytes.CutPrefix(bytes.TrimSpace(instruction), []byte("HYPERLINK "))
	rest = bytes.TrimSpace(rest)
	if !found || bytes.HasPrefix(rest, []byte(`\`)) { // A switch comes first in a link within the document.
		return nil
	}
	target, _, _ := bytes.Cut(bytes.TrimPrefix(rest, []byte(`"`)), []byte(`"`))
	return target
}

// writeLink puts a link's target after its text, as Outlook's plain text does, unless the text is the target.
func (e *extractor) writeLink(target []byte) {
	e.flush()
	url := e.defaultCharset.Decode(target)
	if !bytes.HasSuffix(e.out, bytes.TrimPrefix(url, []byte("mailto:"))) {
		e.write(" <" + string(url) + ">")
	}
}
