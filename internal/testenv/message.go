package testenv

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"strings"
	"sync/atomic"
)

// Part returns a part with a media type, further header lines and a body.
func Part(mediaType, body string, headers ...string) string {
	return strings.Join(append(headers, "Content-Type: "+mediaType), "\r\n") + "\r\n\r\n" + body
}

// At returns a part with a Content-Location below http://example.org/.
func At(path, mediaType, body string, headers ...string) string {
	return Part(mediaType, body, append(headers, "Content-Location: http://example.org/"+path)...)
}

// Base64 returns a part whose body is in base64.
func Base64(mediaType string, content []byte, headers ...string) string {
	var body strings.Builder
	for ; len(content) > 0; content = content[min(57, len(content)):] {
		body.WriteString(base64.StdEncoding.EncodeToString(content[:min(57, len(content))]) + "\r\n")
	}
	return Part(mediaType, body.String(), append(headers, "Content-Transfer-Encoding: base64")...)
}

var boundaries atomic.Int64

// Multipart returns a multipart of a subtype, which may have parameters.
func Multipart(subtype string, parts ...string) string {
	boundary := fmt.Sprintf("=_%08d", boundaries.Add(1))
	delimiter := "\r\n--" + boundary
	return Part("multipart/"+subtype+`; boundary="`+boundary+`"`, "--"+boundary+"\r\n"+strings.Join(parts, delimiter+"\r\n")+delimiter+"--\r\n")
}

// PNG returns an image of noise, whose width tells it from others.
func PNG(width, height int) []byte {
	noise, random := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2)) //nolint:gosec // It is a picture.
	for i := range width * height {
		noise.Set(i%width, i/width, color.RGBA{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), 255})
	}
	var out bytes.Buffer
	if err := png.Encode(&out, noise); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// Image returns a PNG part with a Content-Location below http://example.org/.
func Image(path string, width int, headers ...string) string {
	return Base64("image/png", PNG(width, width), append(headers, "Content-Location: http://example.org/"+path)...)
}

// Newsletter returns a message of about size bytes: a quarter quoted-printable HTML with relative links, the rest an image.
func Newsletter(size, number int) string {
	row := `<tr><td style=3D"font:14px Arial;color:#333"><a href=3D"story.html">A story</a>=` + "\r\n" + ` with a line or two of text to go with its heading.</td></tr>` + "\r\n"
	page := At("", "text/html; charset=utf-8", `<img src=3D"a.png"><table>`+"\r\n"+strings.Repeat(row, size/4/len(row)), "Content-Transfer-Encoding: quoted-printable")
	picture := Base64("image/png", append(PNG(1, 1), make([]byte, size*9/16*76/78)...), "Content-Location: http://example.org/a.png")
	return fmt.Sprintf("From: news@example.org\r\nSubject: Number %d\r\nMessage-ID: <%[1]d@example.org>\r\n", number) + Multipart("related", page, picture)
}
