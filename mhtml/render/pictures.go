package render

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/image/tiff"

	"github.com/relink/relink/mhtml"
)

// tiffAsPNG converts the first page of a TIFF, or says why it cannot.
// A few bytes can claim any size, so one message's TIFFs share a budget of memory.
func (r *renderer) tiffAsPNG(p *mhtml.Part) ([]byte, Reason) {
	const baseBudget = 40 << 20 // an A4 page in colour at 300 dpi
	body := r.bodyOf(p)
	config, err := tiff.DecodeConfig(bytes.NewReader(body))
	if err != nil {
		return nil, tiffRefusal(err)
	}
	needed := float64(config.Width) * float64(config.Height) * bytesPerPixel(config)
	if needed > float64(baseBudget+20*int64(len(body))-r.tiffBytes) {
		return nil, Unsupported
	}
	r.tiffBytes += max(int64(needed)-20*int64(len(body)), 0)
	picture, err := tiff.Decode(bytes.NewReader(body))
	if err != nil {
		return nil, tiffRefusal(err)
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &pngBuffers}
	out := bytes.NewBuffer(make([]byte, 0, len(body)+len(body)/8))
	// Compressing takes most of the time. A small TIFF that was not compressed does without.
	const small = 2 << 20
	if needed <= small && needed <= 1.5*float64(len(body)) {
		encoder.CompressionLevel = png.NoCompression
	}
	if err := encoder.Encode(out, picture); err != nil {
		return nil, Corrupt
	}
	return out.Bytes(), ""
}

// pngPool keeps encoders, whose compressors take about a megabyte each.
type pngPool struct{ pool sync.Pool }

var pngBuffers pngPool

func (p *pngPool) Get() *png.EncoderBuffer {
	buffer, _ := p.pool.Get().(*png.EncoderBuffer) // The encoder takes nil for a new one.
	return buffer
}

func (p *pngPool) Put(buffer *png.EncoderBuffer) { p.pool.Put(buffer) }

func bytesPerPixel(config image.Config) float64 {
	switch config.ColorModel {
	case color.GrayModel:
		return 1
	case color.RGBA64Model, color.NRGBA64Model:
		return 8
	}
	return 4
}

func tiffRefusal(err error) Reason {
	if errors.As(err, new(tiff.UnsupportedError)) {
		return Unsupported
	}
	return Corrupt
}

// isCorrupt reports whether a picture is damaged so early that a browser shows none of it.
func isCorrupt(mediaType string, body []byte) bool {
	var readHeader func(io.Reader) (image.Config, error)
	sniffed := http.DetectContentType(body)
	switch sniffed {
	case "image/png":
		readHeader = png.DecodeConfig
	case "image/gif":
		readHeader = gif.DecodeConfig
	case "image/jpeg":
		readHeader = jpeg.DecodeConfig
	default:
		hasNoSignature := mediaType == svgType || mediaType == "image/avif" // none that net/http knows
		return len(body) == 0 || !hasNoSignature && !strings.HasPrefix(sniffed, "image/")
	}
	_, err := readHeader(bytes.NewReader(body))
	return err != nil && !errors.As(err, new(jpeg.UnsupportedError)) && !errors.As(err, new(png.UnsupportedError))
}
