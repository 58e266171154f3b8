package mhtml

import (
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// generatedDomain ends the ids that this package makes. RFC 2606 reserves it.
const generatedDomain = "@relink.invalid"

func cutCID(url string) (id string, ok bool) {
	const scheme = "cid:"
	if len(url) < len(scheme) || !strings.EqualFold(url[:len(scheme)], scheme) {
		return "", false
	}
	return url[len(scheme):], true
}

var inCID = uri.AllBut("-._@$+=!*")

// CIDURL returns the cid: URL for a Content-ID without brackets (RFC 2392 section 2).
func CIDURL(contentID string) string { return "cid:" + uri.Escape(contentID, inCID) }

// generateCIDURL returns the cid: URL that a part with no Content-ID gets. It is
// the same on every run and under either line end, and unique beyond the message
// (RFC 2557 section 8.3).
func (p *Part) generateCIDURL() string {
	p.generateCID.Do(func() {
		var digest xxh3.Hasher
		p.hashBody(&digest)
		place := binary.BigEndian.AppendUint64([]byte(p.location), uint64(p.node.Index))
		_, _ = digest.Write(place) // A hash takes any write.
		sum := digest.Sum128().Bytes()
		p.generatedCID = "cid:" + hex.EncodeToString(sum[:]) + generatedDomain
	})
	return p.generatedCID
}

// hashBody hashes the body as it would be with CRLF line ends.
func (p *Part) hashBody(digest *xxh3.Hasher) {
	body := p.RawBody()
	if p.node.Encoding == transfer.Binary || p.node.LineEnd() == "\r\n" {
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

// partLackingID returns the part that a URL names by an id that it has yet to be given, or nil.
func (l *Link) partLackingID(url string) *Part {
	url, _ = uri.CutFragment(url)
	id, isCID := cutCID(url)
	if !isCID || !strings.HasSuffix(id, generatedDomain) {
		return nil
	}
	// It is nearly always the link's own target, and then no other body is hashed.
	switch {
	case l.Target != nil && l.Target.ContentID == id:
		return nil
	case l.Target != nil && l.Target.ContentID == "" && l.Target.generateCIDURL() == url:
		return l.Target
	}
	m := l.Part.message
	m.indexOnce.Do(func() { m.byGeneratedCID = m.indexGeneratedCIDs() })
	return m.byGeneratedCID[url]
}

func (m *Message) indexGeneratedCIDs() map[string]*Part {
	index := map[string]*Part{}
	for _, p := range m.parts {
		if p.ContentID == "" && p.root == p {
			index[p.generateCIDURL()] = p
		}
	}
	return index
}
