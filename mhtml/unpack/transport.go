package unpack

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
)

// transportHeader is the header block that an Outlook message arrived with.
type transportHeader []field

// field is one header field, with its folds and its line end.
type field struct {
	name string // in lower case
	text []byte
}

// readTransportHeader reads up to the first blank line. Exchange puts a title above the
// fields, and below the blank line the header blocks of the parts.
func readTransportHeader(block []byte) transportHeader {
	var fields transportHeader
	inField := false
	for rest := trimStart(block); len(rest) > 0; {
		line, _, next := transfer.CutLine(rest)
		if len(line) == 0 && len(fields) > 0 {
			break
		}
		whole := rest[:len(rest)-len(next)]
		rest = next
		if len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
			if inField {
				last := &fields[len(fields)-1]
				last.text = last.text[:len(last.text)+len(whole)]
			}
			continue
		}
		nameEnd, _ := header.SplitField(line)
		inField = nameEnd > 0 && line[0] != '-' // A boundary can hold a colon.
		if inField {
			fields = append(fields, field{strings.ToLower(string(line[:nameEnd])), whole})
		}
	}
	return fields
}

// value returns the value of the first field of a lower-case name, or nil.
func (h transportHeader) value(name string) []byte {
	i := slices.IndexFunc(h, func(f field) bool { return f.name == name })
	if i < 0 {
		return nil
	}
	_, value, _ := bytes.Cut(h[i].text, []byte(":"))
	return bytes.TrimSpace(value)
}

// charset returns the charset that the mail arrived in, if that says anything about Windows' code page.
func (h transportHeader) charset() *charset.Charset {
	_, params, _ := header.ParseParams(string(h.value("content-type")))
	stated, _ := charset.Stated(nil, params.Get("charset"))
	if stated == nil || stated == charset.UTF8 || !stated.IsDeclarable() {
		return nil
	}
	return stated
}

// describesOldBody reports whether a field is about the MIME body, which Outlook did not keep.
func (f field) describesOldBody() bool {
	switch f.name {
	case "mime-version", "content-type", "content-transfer-encoding", "content-disposition", "content-id",
		"content-length", "content-md5", "content-location", "lines", "x-ms-tnef-correlator":
		return true
	}
	return false
}

// appendTo writes a field with CRLF line ends, and without the CR and NUL that some readers take for one.
func (f field) appendTo(out []byte) []byte {
	for rest := f.text; len(rest) > 0; {
		var line []byte
		line, _, rest = transfer.CutLine(rest)
		if bytes.IndexByte(line, '\r') >= 0 || bytes.IndexByte(line, 0) >= 0 {
			line = bytes.Map(spaceForControl, line)
		}
		if !isBlank(line) {
			out = append(out, line...)
			out = append(out, "\r\n"...)
		}
	}
	return out
}
