package unpack

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
)

// readObject fills in the file that an OLE object stands for. That is how a body
// in RTF holds its pictures and documents.
func readObject(object *cfb.Entry, a *attachment) {
	a.name = cmp.Or(a.name, "object")
	a.mediaType = ""
	for _, name := range []string{"CONTENTS", "Package", "\x01Ole10Native"} {
		stream := object.Child(name)
		if stream == nil {
			continue
		}
		content := stream.Data
		if name == "\x01Ole10Native" {
			content = content[min(4, len(content)):] // its size (MS-OLEDS section 2.3.6)
			if readPackagedFile(content, a) {
				return
			}
		}
		if mediaType := sniffType(content); mediaType != genericType || name == "Package" {
			a.name = withExtension(a.name, mediaType)
			a.content = content
			a.isInline = mediatype.IsRaster(mediaType) // It stood within the text.
			return
		}
	}
	a.content = cfb.Write(object)
	switch {
	case object.Child("WordDocument") != nil:
		a.name = withExtension(a.name, "application/msword")
	case object.Child("Workbook") != nil:
		a.name = withExtension(a.name, "application/vnd.ms-excel")
	}
}

// readPackagedFile reads a file that Windows' Object Packager wrapped, and reports whether there is one.
func readPackagedFile(native []byte, a *attachment) bool {
	rest, found := bytes.CutPrefix(native, []byte("\x02\x00"))
	if !found {
		return false
	}
	label, rest, _ := bytes.Cut(rest, []byte{0})
	_, rest, _ = bytes.Cut(rest, []byte{0})                         // the path that it came from
	rest, found = bytes.CutPrefix(rest, []byte("\x00\x00\x03\x00")) // It is embedded, not linked.
	if !found {
		return false
	}
	_, rest, _ = cutSized(rest) // a temporary path
	content, _, found := cutSized(rest)
	if found {
		name, _ := charset.Text(label, "")
		a.name = string(name)
		a.content = content
	}
	return found
}

// cutSized splits off the bytes that follow a 32-bit size.
func cutSized(data []byte) (content, rest []byte, found bool) {
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, nil, false
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], true
}
