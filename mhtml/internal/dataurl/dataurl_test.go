package dataurl_test

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
)

func TestURLsHoldTheirContent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "unit")
		content := bytes.Repeat(unit, rapid.SampledFrom([]int{1, 7, 5001}).Draw(t, "repeats"))
		draft := mhtml.NewAttachment("image/png", "a.png", content)
		draft.Header.Set("Content-Transfer-Encoding", rapid.SampledFrom([]string{"base64", "quoted-printable", "binary"}).Draw(t, "encoding"))
		data, err := draft.Bytes()
		Must(t, err)
		m, err := mhtml.Parse(data, nil)
		Must(t, err)
		streamed, err := dataurl.Of("image/png", m.Top())
		Must(t, err)

		var written strings.Builder
		length, err := streamed.WriteTo(&written)
		if err != nil || length != int64(written.Len()) || length > streamed.Size() {
			t.Fatalf("wrote %d bytes, said %d, and promised at most %d (%v)", written.Len(), length, streamed.Size(), err)
		}
		for _, url := range []string{written.String(), dataurl.Bytes("image/png", content)} {
			mediaType, got, ok := dataurl.Parse(url)
			if !ok || mediaType != "image/png" || !bytes.Equal(got, content) || strings.ContainsAny(url, "\"'<>&\\#\n") {
				t.Fatalf("%.80q does not hold %.40q", url, content)
			}
		}
	})
}
