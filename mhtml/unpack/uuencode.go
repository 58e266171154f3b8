package unpack

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// uuFile is a uuencoded file within a text.
type uuFile struct {
	name       []byte
	start, end int // from its "begin" line to the end of its last line
	cutOff     bool
}

const uuBegin = "begin "

// mayHoldUUFile rules most text out without decoding it.
func mayHoldUUFile(p *mhtml.Part) bool {
	isSearchable := p.InMemory() && !strings.EqualFold(p.Header("Content-Transfer-Encoding"), "base64")
	if isSearchable && !bytes.Contains(p.RawBody(), []byte(uuBegin)) {
		return false
	}
	return !p.IsAttachment()
}

// openText takes the uuencoded files out of plain text.
func (o *opener) openText(p *mhtml.Part, text []byte) error {
	var remaining []byte
	var files []*mhtml.Draft
	for {
		file, found := findUUFile(text)
		if !found {
			break
		}
		parts, err := o.decodeUUFile(file, text, p.Param("charset"))
		if err != nil {
			return err
		}
		files = append(files, parts...)
		remaining = append(remaining, text[:file.start]...)
		text = text[file.end:]
	}
	if len(files) > 0 {
		remaining = append(remaining, text...)
		o.replacements[p] = join("mixed", slices.Insert(files, 0, textLike(p, remaining))...)
	}
	return nil
}

func (o *opener) decodeUUFile(file uuFile, text []byte, label string) ([]*mhtml.Draft, error) {
	encoded := text[file.start:file.end]
	size := 0
	for line := range bytes.Lines(encoded) {
		size += uuByteCount(line)
	}
	if err := o.budget.Check(int64(size)); err != nil { // A line of one letter can stand for 63 zeros.
		return nil, err
	}
	name, _ := charset.Text(file.name, label)
	decoded, err := o.attach(attachment{name: string(name), content: transfer.UUEncode.Decode(nil, encoded).Content})
	if err != nil || !file.cutOff {
		return []*mhtml.Draft{decoded}, err
	}
	o.note(DamagedUUEncode)
	original, err := o.attach(attachment{name: string(name) + ".uue", content: encoded}.kept())
	return []*mhtml.Draft{decoded, original}, err
}

// findUUFile finds the first file. Prose that only looks like the start of one stays prose.
func findUUFile(text []byte) (file uuFile, found bool) {
	for from := 0; ; from = file.start + len(uuBegin) {
		offset := bytes.Index(text[from:], []byte(uuBegin))
		if offset < 0 {
			return file, false
		}
		file = uuFile{start: from + offset}
		if file.start > 0 && text[file.start-1] != '\n' {
			continue
		}
		line, _, rest := transfer.CutLine(text[file.start+len(uuBegin):])
		mode, name, _ := bytes.Cut(line, []byte(" "))
		file.name = bytes.TrimSpace(name)
		if len(mode) < 3 || len(mode) > 6 || len(bytes.Trim(mode, "01234567")) > 0 || len(file.name) == 0 {
			continue
		}
		size, ended := measureUULines(rest)
		file.end = len(text) - len(rest) + size
		file.cutOff = !ended
		if size > 0 {
			return file, true
		}
	}
}

// measureUULines returns the length of the encoded lines at the start of text, with their "end" line.
// If there is no such line, it counts only the full lines that come first.
func measureUULines(text []byte) (size int, ended bool) {
	const fullLine = 'M' // 45 bytes
	allFull := true
	for rest := text; len(rest) > 0; {
		var line []byte
		line, _, rest = transfer.CutLine(rest)
		if string(bytes.TrimSpace(line)) == "end" {
			return len(text) - len(rest), true
		}
		if !isUULine(line) {
			break
		}
		allFull = allFull && len(line) > 45 && line[0] == fullLine
		if allFull {
			size = len(text) - len(rest)
		}
	}
	return size, false
}

// uuByteCount returns how many bytes a line says that it holds.
func uuByteCount(line []byte) int {
	if line[0] < ' ' || line[0] > '_' {
		return 0
	}
	return int(line[0] - ' ')
}

// isUULine allows for trailing spaces that a gateway has stripped or added, and for a check digit.
func isUULine(line []byte) bool {
	line = bytes.TrimRight(line, " ")
	if len(line) == 0 {
		return true
	}
	longest := 1 + (uuByteCount(line)+2)/3*4 + 1
	return len(line) <= longest && !slices.ContainsFunc(line, func(c byte) bool { return c < ' ' || c > '`' })
}
