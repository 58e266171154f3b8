package unpack

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml"
)

// appleFile is a Macintosh file in AppleSingle form, or the header of one in AppleDouble form (RFC 1740).
type appleFile struct {
	name     string
	dataFork []byte
	damaged  bool
}

func readAppleFile(data []byte) appleFile {
	const (
		headerSize     = 26
		descriptorSize = 12
		dataForkID     = 1
		realNameID     = 3
	)
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte("\x00\x05\x16")) {
		return appleFile{damaged: true}
	}
	tableEnd := headerSize + descriptorSize*int(binary.BigEndian.Uint16(data[headerSize-2:]))
	if tableEnd > len(data) {
		return appleFile{damaged: true}
	}
	var file appleFile
	var name []byte
	size := int64(len(data))
	for descriptor := range slices.Chunk(data[headerSize:tableEnd], descriptorSize) {
		start := int64(binary.BigEndian.Uint32(descriptor[4:]))
		end := start + int64(binary.BigEndian.Uint32(descriptor[8:]))
		file.damaged = file.damaged || end > size
		entry := data[min(start, size):min(end, size)]
		switch binary.BigEndian.Uint32(descriptor) {
		case dataForkID:
			file.dataFork = entry
		case realNameID:
			name = entry
		}
	}
	if !utf8.Valid(name) {
		name = charset.Lookup("macintosh").Decode(name)
	}
	file.name = string(name)
	return file
}

// openAppleSingle gives the data fork of a file. The rest means nothing away from a Macintosh, but stays available.
func (o *opener) openAppleSingle(p *mhtml.Part, data []byte) error {
	file := readAppleFile(data)
	switch {
	case len(file.dataFork) == 0 && file.damaged:
		return o.keepUnreadable(p, data, DamagedAppleFile)
	case len(file.dataFork) == 0:
		return nil
	case file.damaged:
		o.note(DamagedAppleFile)
	}
	dataFork, err := o.attach(attachment{name: cmp.Or(file.name, p.Filename()), content: file.dataFork})
	if err != nil {
		return err
	}
	return o.replaceAndKeep(p, data, dataFork)
}

// openAppleDouble leaves the one file that a pair of parts stands for, under its real name.
func (o *opener) openAppleDouble(pair *mhtml.Part) error {
	if len(pair.Children) != 2 {
		return nil
	}
	appleHeader := pair.Children[0]
	dataFork := pair.Children[1]
	if appleHeader.MediaType != "application/applefile" || isKept(appleHeader) || !dataFork.IsLeaf() {
		return nil
	}
	headerContent, err := appleHeader.Content()
	if err != nil {
		return err
	}
	file := readAppleFile(headerContent)
	if file.damaged {
		return o.keepUnreadable(appleHeader, headerContent, DamagedAppleFile)
	}
	content, err := dataFork.Content()
	if err != nil || len(content) == 0 { // Then the whole file is in the resource fork.
		return err
	}
	a := attachmentOf(dataFork, content)
	a.name = cmp.Or(a.name, file.name, appleHeader.Filename(), pair.Filename())
	a.contentID = cmp.Or(a.contentID, pair.ContentID)
	a.isInline = !dataFork.IsAttachment() && !pair.IsAttachment()
	o.replacements[pair], err = o.attach(a)
	return err
}
