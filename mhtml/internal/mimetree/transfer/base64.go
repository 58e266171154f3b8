package transfer

import (
	"bytes"
	"slices"

	"github.com/segmentio/asm/base64"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/splice"
)

var isBase64 = ascii.SetOf(ascii.Alphanumerics + "+/")

func (b *Body) decodeBase64(out []byte) {
	out = slices.Grow(out, Base64.BufferSize(b.raw))
	content, clean := decodeCleanBase64(out, b.raw)
	b.dataEnd = len(b.raw)
	if !clean {
		content, b.dataEnd = decodeDamagedBase64(out, b.raw)
	}
	b.Content = content
	b.Damaged = !clean
}

// decodeDamagedBase64 skips what is not base64. It also returns where the data
// ends, since a mailing list may have added a footer.
func decodeDamagedBase64(out, raw []byte) (content []byte, end int) {
	var run []byte // the characters since the last padding
	flush := func() {
		if len(run)%4 == 1 { // One character is less than a byte.
			run = run[:len(run)-1]
		}
		out, _ = appendDecoded(base64.RawStdEncoding, out, run) // It holds only the alphabet.
		run = run[:0]
	}
	isProse := func(c byte) bool { return !isBase64[c] && c != '=' }
	mayEnd := false
	for rest := raw; len(rest) > 0; {
		var line []byte
		line, _, rest = CutLine(rest)
		line = bytes.TrimSpace(line)
		if mayEnd && slices.ContainsFunc(line, isProse) {
			break
		}
		for _, c := range line {
			if isBase64[c] {
				run = append(run, c)
			} else if c == '=' && len(run)%4 >= 2 {
				flush()
			}
		}
		end = len(raw) - len(rest)
		hasData := len(out)+len(run) > 0
		mayEnd = hasData && (len(line) == 0 || line[len(line)-1] == '=')
	}
	flush()
	return out, end
}

// joinSize is the room in which lines are joined, as the vector decoder stops at a line end.
const joinSize = 8 << 10

// decodeCleanBase64 decodes into the capacity of out, whose end serves for joining lines.
func decodeCleanBase64(out, raw []byte) (content []byte, clean bool) {
	const enoughToDecode = joinSize - 1<<10
	split := cap(out) - min(len(raw), joinSize)
	joined := out[split:split]
	out = out[:0:split]
	for len(raw) > 0 {
		var line []byte
		line, _, raw = CutLine(raw)
		joined = append(joined, line...)
		if len(joined) < enoughToDecode && len(raw) > 0 {
			continue
		}
		whole := len(joined) / 4 * 4
		out, clean = appendDecoded(base64.StdEncoding, out, joined[:whole])
		if !clean {
			return out, false
		}
		joined = append(joined[:0], joined[whole:]...)
	}
	return out, len(joined) == 0
}

func appendDecoded(encoding *base64.Encoding, out, text []byte) ([]byte, bool) {
	n, err := encoding.Decode(out[len(out):cap(out)], text)
	return out[:len(out)+n], err == nil
}

// AppendBase64 appends content in base64, on one line.
func AppendBase64(out, content []byte) []byte {
	size := base64.StdEncoding.EncodedLen(len(content))
	out = slices.Grow(out, size)
	base64.StdEncoding.Encode(out[len(out):len(out)+size], content)
	return out[:len(out)+size]
}

// AppendBase64Lines appends content in base64, with eol between lines of the standard width.
func AppendBase64Lines(out, content []byte, eol string) []byte {
	return appendWrapped(out, content, maxEncodedLine, eol)
}

func appendWrapped(out, content []byte, width int, eol string) []byte {
	perLine := width / 4 * 3
	out = slices.Grow(out, (len(content)/perLine+1)*(width+len(eol)))
	if len(content) == 0 {
		return out
	}
	// The vector encoder is quick only on more than a line.
	const linesAtOnce = 64
	var buffer [linesAtOnce * maxEncodedLine]byte
	for piece := range slices.Chunk(content, linesAtOnce*perLine) {
		encoded := AppendBase64(buffer[:0], piece)
		for line := range slices.Chunk(encoded, perLine/3*4) {
			out = append(out, line...)
			out = append(out, eol...)
		}
	}
	return out[:len(out)-len(eol)]
}

// replaceBase64 encodes content with the body's line width, and keeps what stands around its data.
func (b *Body) replaceBase64(content []byte, eol string) Patch {
	const space, narrowestLine = " \t\r\n", 60
	end := len(bytes.TrimRight(b.raw[:b.dataEnd], space))
	start := end - len(bytes.TrimLeft(b.raw[:end], space))
	first, _, rest := CutLine(b.raw[start:end])
	width := maxEncodedLine
	if len(rest) > 0 && len(first) >= narrowestLine && len(first) < width {
		width = len(first)
	}
	lines := appendWrapped(nil, content, width, eol)
	hasFooter := b.dataEnd < len(b.raw)
	hasBlankLine := bytes.Count(b.raw[end:b.dataEnd], []byte("\n")) >= 2
	if hasFooter && !hasBlankLine && !bytes.HasSuffix(lines, []byte("=")) {
		lines = append(lines, eol...) // With the padding gone, only a blank line sets a footer apart.
	}
	return Patch{splice.Span{Start: start, End: end}, lines}
}
