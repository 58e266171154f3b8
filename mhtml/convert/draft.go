package convert

import (
	"encoding/hex"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
)

// Parts that need a location or an id, and have none, get one in a domain that RFC 2606 reserves.
const (
	madeUpOrigin = "http://archive.invalid/"
	madeUpDomain = "relink.invalid"
)

func isMadeUp(url string) bool { return strings.HasPrefix(url, madeUpOrigin) }

func isWeb(url string) bool {
	return uri.IsWebScheme(uri.Scheme(url)) && !isMadeUp(url)
}

func madeUpID(sum xxh3.Uint128) string {
	raw := sum.Bytes()
	return hex.EncodeToString(raw[:]) + "@" + madeUpDomain
}

// newExactPart returns a part that keeps its bytes, line ends included, in an encoding that Chromium reads.
func newExactPart(mediaType, charset string, body []byte) *mhtml.Draft {
	part := &mhtml.Draft{Body: body}
	encoding := "quoted-printable"
	if charset == "" || strings.HasPrefix(strings.ToLower(charset), "utf-16") {
		encoding = "base64"
	}
	part.Header.Set("Content-Transfer-Encoding", encoding)
	params := map[string]string{}
	if charset != "" {
		params["charset"] = charset
	}
	part.Header.SetContentType(mediaType, params)
	return part
}
