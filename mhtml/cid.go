package mhtml

import (
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// generatedDomain ends the ids that this package makes. RFC 2606 reserves it.
const generatedDomain = "@relink.invalid"

func cutCID(url string) (id string, ok bool) {
	if len(url) < len("cid:") || !strings.EqualFold(url[:len("cid:")], "cid:") {
		return "", false
	}
	return url[len("cid:"):], true
}

// cidURL percent-encodes an id (RFC 2392 section 2).
func cidURL(id string) string {
	url := append(make([]byte, 0, 96), "cid:"...)
	for i := range len(id) {
		if c := id[i]; 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-._@$+=!*", c) >= 0 {
			url = append(url, c)
		} else {
			url = appendEscape(url, c)
		}
	}
	return string(url)
}

// generatedCID returns the cid: URL that a part with no Content-ID gets. It is
// the same on every run and under either line end, and unique beyond the message
// (RFC 2557 section 8.3).
func (p *Part) generatedCID() string {
	p.generateID.Do(func() {
		var digest xxh3.Hasher
		p.hashBody(&digest)
		_, _ = digest.Write(binary.BigEndian.AppendUint64([]byte(p.location), uint64(p.index))) // A hash takes any write.
		sum := digest.Sum128().Bytes()
		p.generatedID = "cid:" + hex.EncodeToString(sum[:]) + generatedDomain
		p.message.generatedIDs.Store(p.generatedID, p)
	})
	return p.generatedID
}

// hashBody hashes the body as it would be with CRLF line ends.
func (p *Part) hashBody(digest *xxh3.Hasher) {
	body := p.RawBody()
	if p.encoding == transfer.Binary || p.lineEnd() == "\r\n" {
		_, _ = digest.Write(body) // A hash takes any write.
		return
	}
	for len(body) > 0 {
		var line, eol []byte
		line, eol, body = transfer.CutLine(body)
		_, _ = digest.Write(line)
		if eol != nil {
			_, _ = digest.WriteString("\r\n")
		}
	}
}

// awaitingID returns the part whose generated id a URL names, or nil.
func (m *Message) awaitingID(url string) *Part {
	if url, _ = cutFragment(url); strings.HasSuffix(url, generatedDomain) {
		if p, ok := m.generatedIDs.Load(url); ok {
			return p.(*Part)
		}
	}
	return nil
}
