package unpack_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
	"github.com/relink/relink/mhtml/unpack/internal/fixture"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// sharedArrays returns a small property list in which each array holds the next one ten times.
func sharedArrays(levels int) []byte {
	data := []byte("bplist00")
	var table []byte
	for level := range levels {
		table = binary.BigEndian.AppendUint16(table, uint16(len(data)))
		data = append(data, 0xAA)
		data = append(data, bytes.Repeat([]byte{byte(level + 1)}, 10)...)
	}
	table = binary.BigEndian.AppendUint16(table, uint16(len(data)))
	data = append(data, 0xA0)
	trailer := []byte{6: 2, 7: 1}
	for _, number := range []int{levels + 1, 0, len(data)} {
		trailer = binary.BigEndian.AppendUint64(trailer, uint64(number))
	}
	return slices.Concat(data, table, trailer)
}

func TestLimits(t *testing.T) {
	deep := fixture.Message()
	signed := Part("text/plain", "a")
	zipped := []byte(signed)
	for range 12 {
		deep = &mapi.Message{Attachments: []*mapi.Attachment{{Message: deep}}}
		signed = Part("application/pkcs7-mime", string(fixture.SignedData([]byte(signed), false)), "Content-Transfer-Encoding: binary")
		zipped = fixture.Gzip(zipped)
	}
	wide := &mapi.Message{Attachments: slices.Repeat([]*mapi.Attachment{fixture.File("a", nil)}, 200)}
	repeats := fixture.RTF("")
	repeats.Value = repeats.Value[:16]
	for i := range 160_000 {
		if i%8 == 0 {
			repeats.Value = append(repeats.Value, 0xFF)
		}
		repeats.Value = binary.BigEndian.AppendUint16(repeats.Value, uint16(17*i<<4|0xF)) // 17 bytes from just behind
	}
	copy(repeats.Value, "\xff\xff\xff\xff\xff\xff\xff\xff") // both sizes
	opts := &mhtml.Options{MaxDepth: 10, MaxParts: 100, MaxOutput: 1 << 20, MaxHeader: 10_000}

	for name, c := range map[string]struct {
		data []byte
		want mhtml.Limit
	}{
		"gzip of zeros":      {fixture.Gzip(make([]byte, 64<<20)), mhtml.OutputLimit},
		"gzip in gzip":       {zipped, mhtml.DepthLimit},
		"deep .msg":          {fixture.MSG(deep), mhtml.DepthLimit},
		"deep TNEF":          {fixture.TNEF(deep), mhtml.DepthLimit},
		"wide .msg":          {fixture.MSG(wide), mhtml.PartsLimit},
		"wide TNEF":          {fixture.TNEF(wide), mhtml.PartsLimit},
		"long subject":       {fixture.MSG(fixture.Message(fixture.Text(mapi.Subject, strings.Repeat("a ", 10_000)))), mhtml.HeaderLimit},
		"repeats in RTF":     {fixture.MSG(fixture.Message(repeats)), mhtml.OutputLimit},
		"signed many times":  {[]byte(signed), mhtml.DepthLimit},
		"many uuencoded":     {[]byte("To: a\n\n" + strings.Repeat(fixture.UUEncode("a", nil), 200)), mhtml.PartsLimit},
		"uuencoded zeros":    {[]byte("To: a\n\nbegin 644 a\n" + strings.Repeat("_\n", 200_000) + "end\n"), mhtml.OutputLimit},
		"many names":         {fixture.MSG(fixture.Message(fixture.Text8(mapi.DisplayTo, strings.Repeat(";", 500_000)))), mhtml.HeaderLimit},
		"shared arrays":      {sharedArrays(9), mhtml.OutputLimit},
		"deep property list": {sharedArrays(200), mhtml.DepthLimit},
		"deep XML":           {[]byte("<?xml version='1.0'?><plist><dict><key>WebMainResource</key>" + strings.Repeat("<array>", 1e5)), mhtml.DepthLimit},
	} {
		var err error
		spent := Allocated(func() { _, err = unpack.Parse(c.data, opts) })
		if limit, ok := errors.AsType[*mhtml.LimitError](err); !ok || limit.Limit != c.want {
			t.Errorf("%s: the error is %v", name, err)
		}
		if spent > 8<<20 {
			t.Errorf("%s: %d bytes were allocated", name, spent)
		}
	}
}
