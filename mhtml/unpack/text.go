package unpack

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

// utf16Label returns the charset of text in UTF-16, or "". Text with no byte
// order mark is known by its first header's name, which is ASCII.
func utf16Label(head []byte) string {
	switch {
	case len(head) < 6:
		return ""
	case head[0] == 0xFF && head[1] == 0xFE, isWideASCII(head[0:], head[1:]):
		return "utf-16le"
	case head[0] == 0xFE && head[1] == 0xFF, isWideASCII(head[1:], head[0:]):
		return "utf-16be"
	}
	return ""
}

// isWideASCII reports whether three characters have letters or signs in their low bytes and zeros in their high ones.
func isWideASCII(low, high []byte) bool {
	for i := 0; i < 6; i += 2 {
		if high[i] != 0 || low[i] < ' ' || low[i] > '~' {
			return false
		}
	}
	return true
}

func (j *job) convertUTF16(data []byte) ([]byte, error) {
	if err := j.budget.Spend(int64(len(data) / 2)); err != nil {
		return nil, err
	}
	text, _ := charset.Text(data, utf16Label(data))
	if hasCRLineEnds(trimStart(text)) {
		text = withCRLF(text)
	}
	if !header.StartsWithField(trimStart(text)) {
		return text, nil
	}
	return RelabelAsUTF8(text, &j.options)
}

// RelabelAsUTF8 makes the charset labels of a message agree with its text, which has been converted
// to UTF-8 as a whole. [Convert] does that for a message in UTF-16, but not for each message of an mbox.
func RelabelAsUTF8(message []byte, opts *mhtml.Options) ([]byte, error) {
	msg, err := mhtml.Parse(message, opts)
	if err != nil {
		return nil, err
	}
	relabelled := replacements{}
	for _, p := range msg.Parts() {
		if isMislabelled(p) {
			relabelled[p] = withUTF8Label(p)
		}
	}
	return relabelled.apply(msg, message)
}

// withUTF8Label leaves the body as it is stored, so that an mbox's ">From " quoting can still be undone.
func withUTF8Label(p *mhtml.Part) *mhtml.Draft {
	d := refill(p, p.RawBody())
	d.Encoded = true
	d.Header.Set("Content-Transfer-Encoding", cmp.Or(p.Header("Content-Transfer-Encoding"), "8bit"))
	_, params, _ := header.ParseParams(d.Header.Get("Content-Type"))
	all := params.All()
	all["charset"] = "utf-8"
	d.Header.SetContentType(p.MediaType, all)
	return d
}

// isMislabelled reports whether a part's text became UTF-8 with the file, while its label says otherwise.
func isMislabelled(p *mhtml.Part) bool {
	encoding := strings.ToLower(p.Header("Content-Transfer-Encoding"))
	if !strings.HasPrefix(p.MediaType, "text/") || encoding == "base64" || encoding == "quoted-printable" {
		return false
	}
	label := charset.Lookup(p.Param("charset"))
	saysWide := label != nil && strings.HasPrefix(label.Name, "utf-16")
	return saysWide || label != charset.UTF8 && !ascii.Valid(p.RawBody())
}

// hasCRLineEnds recognizes the line ends of classic Mac OS, and the CR CR LF that a second conversion to CRLF leaves.
func hasCRLineEnds(text []byte) bool {
	line, _, hasLF := bytes.Cut(text[:min(len(text), HeadSize)], []byte("\n"))
	if hasLF {
		line = bytes.TrimSuffix(line, []byte("\r"))
	}
	if bytes.IndexByte(line, '\r') < 0 {
		return false
	}
	// One stray CR within a line is no line end.
	return startsMail(line) && (line[len(line)-1] == '\r' || bytes.Count(line, []byte("\r")) > 1)
}

func (j *job) convertLineEnds(data []byte) ([]byte, error) {
	if err := j.budget.Spend(int64(len(data) + bytes.Count(data, []byte("\r")))); err != nil {
		return nil, err
	}
	return withCRLF(data), nil
}

func withCRLF(text []byte) []byte {
	out := make([]byte, 0, len(text)+bytes.Count(text, []byte("\r")))
	for {
		line, rest, found := bytes.Cut(text, []byte("\r"))
		out = append(out, line...)
		if !found {
			return out
		}
		out = append(out, "\r\n"...)
		if bytes.HasPrefix(rest, []byte("\r\n")) {
			rest = rest[1:]
		}
		text = bytes.TrimPrefix(rest, []byte("\n"))
	}
}
