package transfer

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// drawBody returns an encoded body of several pieces, which may be damaged.
func drawBody(t *rapid.T) (Encoding, []byte) {
	content := make([]byte, rapid.IntRange(0, 3*pieceSize).Draw(t, "size"))
	_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")}).Read(content)
	eol := rapid.SampledFrom([]string{"\r\n", "\n"}).Draw(t, "eol")
	encoding := rapid.SampledFrom([]Encoding{QuotedPrintable, Base64}).Draw(t, "encoding")
	raw := encoding.Encode(content, eol)
	if width := rapid.SampledFrom([]int{0, 70, 73, 1 << 20}).Draw(t, "width"); encoding == Base64 && width > 0 {
		raw = bytes.Join(slices.Collect(slices.Chunk(AppendBase64(nil, content), width)), []byte(eol))
	}
	damage := rapid.SampledFrom([]string{"", "", "!", "=", " \n", "\r", "\n\nA footer.\n"}).Draw(t, "damage")
	at := rapid.IntRange(0, len(raw)).Draw(t, "at")
	return encoding, slices.Concat(raw[:at], []byte(damage), raw[at:])
}

func TestReaderAgreesWithDecode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encoding, raw := drawBody(t)
		want := encoding.Decode(nil, raw).Content
		r := NewReader(encoding, raw, sync.OnceValue(func() *Index { return NewIndex(encoding, raw) }))

		var written bytes.Buffer
		if n, err := r.WriteTo(&written); err != nil || n != int64(len(want)) || !bytes.Equal(written.Bytes(), want) {
			t.Fatalf("wrote %d bytes for %d (%v)", n, len(want), err)
		}
		back := rapid.IntRange(0, len(want)).Draw(t, "back")
		if _, err := r.Seek(-int64(back), io.SeekEnd); err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, want[len(want)-back:]) {
			t.Fatalf("the last %d bytes differ (%v)", back, err)
		}
	})
}
