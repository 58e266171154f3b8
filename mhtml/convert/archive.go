package convert

import (
	"encoding/hex"
	"fmt"
	"mime"
	"net/url"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/mhtml/internal/uniquename"
	"github.com/relink/relink/rewrite"
)

const crlf = "\r\n"

// MHTML converts a message into an archive that Chromium opens whole: CRLF line
// ends, one flat level with the first page first, quoted-printable or base64
// parts, absolute web locations and a closing boundary.
func MHTML(m *mhtml.Message, opts *Options) (*File, error) {
	a := &archiveFormat{separate: &separate{converter: newConverter(m, opts)}, names: uniquename.Set{indexName: 1}, taken: map[string]bool{}}
	a.format, a.name, a.nativeShadows = a, a.locate, true
	first := &entry{name: a.claim(m.Top().Root().Location())}
	if first.name == "" {
		first.name = madeUpOrigin + indexName
	}
	first.url = first.name
	if err := a.run(first); err != nil {
		return nil, err
	}
	text, err := a.assemble()
	if err != nil {
		return nil, err
	}
	return &File{a.Report, text}, nil
}

type archiveFormat struct {
	*separate
	names uniquename.Set
	taken map[string]bool
}

// policy is none, as Chromium gives an archive neither scripts nor a network.
func (*archiveFormat) policy() string { return "" }

// claim returns a part's own location in a form that a header can hold, or "" if it cannot keep it.
func (a *archiveFormat) claim(location string) string {
	if !isWeb(location) && !isMadeUp(location) || strings.Contains(location, "=?") {
		return ""
	}
	location = headerSafe(location)
	key := strings.ToLower(location)
	if decoded, err := url.PathUnescape(key); err == nil {
		key = decoded
	}
	if a.taken[key] {
		return ""
	}
	a.taken[key] = true
	return location
}

func headerSafe(location string) string {
	var out []byte
	for i := range len(location) {
		if c := location[i]; c <= ' ' || c > '~' || c == '"' || c == '<' || c == '>' {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

func (a *archiveFormat) locate(e *entry) (location, url string) {
	for location = a.claim(e.part.Location()); location == ""; {
		location = a.claim(madeUpOrigin + claimName(a.names, e))
	}
	return location, location
}

func (a *archiveFormat) hyperlink(d *document, l *mhtml.Link) error {
	if isWeb(l.URL) && l.Element != "meta" {
		d.setURL(l, l.URL)
		return nil
	}
	return a.separate.load(d, l)
}

func (a *archiveFormat) load(d *document, l *mhtml.Link) error {
	e := a.entryFor(l.Target, l)
	if l.Use == rewrite.AsFrame && e != a.entries[0] { // Chromium finds a frame by its id.
		d.setURL(l, "cid:"+contentID(e))
		return nil
	}
	return a.separate.load(d, l)
}

func contentID(e *entry) string { return madeUpID(xxh3.HashString128(e.name)) }

func madeUpID(sum xxh3.Uint128) string {
	raw := sum.Bytes()
	return hex.EncodeToString(raw[:]) + "@relink.invalid"
}

// No line of quoted-printable or base64 can hold "=_".
const boundary = "----=_relink"

func (a *archiveFormat) assemble() (*rope, error) {
	out := &rope{}
	for _, name := range []string{"From", "To", "Cc", "Subject", "Date"} {
		if value := a.message.Top().Header(name); value != "" {
			out.add(literal(name + ": " + encodeHeader(value) + crlf))
		}
	}
	out.add(literal("MIME-Version: 1.0" + crlf + `Content-Type: multipart/related; type="text/html"; boundary="` + boundary + `"` + crlf))
	for _, e := range a.entries {
		heading := crlf + "--" + boundary + crlf + "Content-Type: " + e.mediaType
		var content []byte
		if e.text == nil {
			heading += charsetParameter(e.part) + crlf + "Content-Transfer-Encoding: base64"
			content = transfer.AppendBase64Lines(nil, e.part.Body(), crlf)
		} else {
			text, err := a.flatten(e.text)
			if err != nil {
				return nil, err
			}
			heading += "; charset=utf-8" + crlf + "Content-Transfer-Encoding: quoted-printable"
			content = transfer.EncodeQuotedPrintable(text, crlf)
		}
		heading += crlf + "Content-ID: <" + contentID(e) + ">" + crlf + "Content-Location: " + e.name + crlf + crlf
		out.add(literal(heading), piece{bytes: content})
	}
	out.add(literal(crlf + "--" + boundary + "--" + crlf))
	return out, a.fits(out.size)
}

func charsetParameter(p *mhtml.Part) string {
	if p.Param("charset") == "" {
		return ""
	}
	return strings.TrimPrefix(mime.FormatMediaType("a/b", map[string]string{"charset": p.Param("charset")}), "a/b")
}

// encodeHeader keeps a value on its line, and the addresses in it readable.
func encodeHeader(value string) string {
	words := strings.Fields(value)
	var out []string
	for i := 0; i < len(words); {
		end := i + 1
		for !isPlainWord(words[i]) && end < len(words) && !isPlainWord(words[end]) {
			end++
		}
		out, i = append(out, mime.BEncoding.Encode("utf-8", strings.Join(words[i:end], " "))), end
	}
	return strings.ReplaceAll(strings.Join(out, " "), "?= =?", "?="+crlf+" =?")
}

func isPlainWord(word string) bool { return mime.BEncoding.Encode("utf-8", word) == word }
