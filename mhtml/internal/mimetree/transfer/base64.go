package transfer

import (
	"bytes"
	"slices"

	"github.com/segmentio/asm/base64"

	"github.com/relink/relink/rewrite"
)

const base64Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

var isBase64 = func() (set [256]bool) {
	for i := range len(base64Alphabet) {
		set[base64Alphabet[i]] = true
	}
	return set
}()

// decodeBase64 also returns where the data ends: a mailing list may have added a footer.
func decodeBase64(out, raw []byte) (content []byte, end int, damaged bool) {
	out = slices.Grow(out, Base64.BufferSize(raw))
	if content, ok := decodeCleanBase64(out, raw); ok {
		return content, len(raw), false
	}
	var run []byte // the characters since the last padding
	flush := func() {
		if len(run)%4 == 1 {
			run = run[:len(run)-1]
		}
		out, _ = appendDecoded(base64.RawStdEncoding, out, run) // run holds only the alphabet.
		run = run[:0]
	}
	mayEnd := false
	for rest := raw; len(rest) > 0; {
		var line []byte
		line, _, rest = CutLine(rest)
		line = bytes.TrimSpace(line)
		if mayEnd && slices.ContainsFunc(line, func(c byte) bool { return !isBase64[c] && c != '=' }) {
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
		mayEnd = len(out)+len(run) > 0 && (len(line) == 0 || line[len(line)-1] == '=')
	}
	flush()
	return out, end, true
}

const joinSize = 8 << 10

// decodeCleanBase64 joins lines in the end of out's capacity, as the vector decoder stops at a line end.
func decodeCleanBase64(out, raw []byte) (content []byte, ok bool) {
	spare := cap(out) - min(len(raw), joinSize)
	out, joined := out[:0:spare], out[spare:spare]
	for ok = true; ok && len(raw) > 0; {
		var line []byte
		line, _, raw = CutLine(raw)
		if joined = append(joined, line...); len(joined) >= joinSize-1<<10 || len(raw) == 0 {
			whole := len(joined) &^ 3
			out, ok = appendDecoded(base64.StdEncoding, out, joined[:whole])
			joined = append(joined[:0], joined[whole:]...)
		}
	}
	return out, ok && len(joined) == 0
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
	for ; len(content) > perLine; content = content[perLine:] {
		out = append(AppendBase64(out, content[:perLine]), eol...)
	}
	return AppendBase64(out, content)
}

// replaceBase64 encodes content with the body's line width, and keeps what stands around its data.
func (b *Body) replaceBase64(content []byte, eol string) Patch {
	const space = " \t\r\n"
	end := len(bytes.TrimRight(b.raw[:b.dataEnd], space))
	start := end - len(bytes.TrimLeft(b.raw[:end], space))
	first, _, rest := CutLine(b.raw[start:end])
	width := maxEncodedLine
	if len(rest) > 0 && len(first) >= 60 && len(first) < width {
		width = len(first)
	}
	lines := appendWrapped(nil, content, width, eol)
	if b.dataEnd < len(b.raw) && !bytes.HasSuffix(lines, []byte("=")) && bytes.Count(b.raw[end:b.dataEnd], []byte("\n")) < 2 {
		lines = append(lines, eol...) // With the padding gone, only a blank line sets a footer apart.
	}
	return Patch{rewrite.Span{Start: start, End: end}, lines}
}
