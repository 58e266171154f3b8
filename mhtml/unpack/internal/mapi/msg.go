package mapi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/relink/relink/mhtml/unpack/internal/budget"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
)

// The names of entries (MS-OXMSG section 2.2).
const (
	propertyStream   = "__properties_version1.0"
	valuePrefix      = "__substg1.0_"
	recipientPrefix  = "__recip_version1.0_"
	attachmentPrefix = "__attach_version1.0_"
	objectStorage    = valuePrefix + "3701000D"
)

// The sizes of the header in a property stream (MS-OXMSG section 2.4.1), and of a row after it.
const (
	topHeaderSize      = 32
	embeddedHeaderSize = 24
	childHeaderSize    = 8
	rowSize            = 16
)

// ReadMSG reads a .msg file. The message is nil if the file holds none, as with a Word document.
func ReadMSG(data []byte, b *budget.Budget) (m *Message, damaged bool, err error) {
	file := cfb.Read(data)
	if file == nil {
		return nil, true, nil
	}
	adoptOrphans(file)
	if !isMessage(file.Root) {
		return nil, file.Damaged, nil
	}
	m, err = readMessage(file.Root, topHeaderSize, b)
	if err == nil && file.Damaged {
		m.Attachments = slices.DeleteFunc(m.Attachments, isLost)
	}
	return m, file.Damaged, err
}

// isLost reports whether damage has left nothing of an attachment, which would pass for an empty file.
func isLost(a *Attachment) bool {
	hasObject := a.Object != nil && len(a.Object.Children) > 0
	return a.Message == nil && !hasObject && len(a.Find(AttachData).Value) == 0 && a.Find(AttachLongPathname).Type == 0
}

func isMessage(storage *cfb.Entry) bool {
	return slices.ContainsFunc(storage.Children, func(child *cfb.Entry) bool {
		return child.Name == propertyStream || strings.HasPrefix(child.Name, valuePrefix)
	})
}

// adoptOrphans finds a place for the entries whose links were lost with the end of a file.
// Outlook writes a message's own streams first, and then each storage followed by its streams.
func adoptOrphans(file *cfb.File) {
	if len(file.Orphans) == 0 {
		return
	}
	parent := file.Root
	for _, entry := range file.Entries {
		isRow := strings.HasPrefix(entry.Name, recipientPrefix) || strings.HasPrefix(entry.Name, attachmentPrefix)
		if file.Orphans[entry] {
			if isRow {
				parent = file.Root
			}
			parent.Children = append(parent.Children, entry)
		}
		if entry.Name == objectStorage {
			return // From here on, an entry could belong to either message.
		}
		if isRow {
			parent = entry
		}
	}
}

func readMessage(storage *cfb.Entry, headerSize int, b *budget.Budget) (*Message, error) {
	if err := b.Enter(); err != nil {
		return nil, err
	}
	defer b.Leave()
	m := &Message{Properties: readProperties(storage, headerSize)}
	for _, child := range storagesIn(storage) {
		if err := b.AddPart(); err != nil {
			return nil, err
		}
		switch {
		case strings.HasPrefix(child.Name, recipientPrefix):
			m.Recipients = append(m.Recipients, readProperties(child, childHeaderSize))
		case strings.HasPrefix(child.Name, attachmentPrefix):
			attachment, err := readAttachment(child, b)
			if err != nil {
				return nil, err
			}
			m.Attachments = append(m.Attachments, attachment)
		}
	}
	return m, nil
}

// storagesIn returns the storages within one by name, and so by their numbers.
func storagesIn(storage *cfb.Entry) []*cfb.Entry {
	var storages []*cfb.Entry
	for _, child := range storage.Children {
		if child.IsStorage {
			storages = append(storages, child)
		}
	}
	slices.SortStableFunc(storages, func(a, b *cfb.Entry) int { return cmp.Compare(a.Name, b.Name) })
	return storages
}

func readAttachment(storage *cfb.Entry, b *budget.Budget) (*Attachment, error) {
	attachment := &Attachment{Properties: readProperties(storage, childHeaderSize)}
	object := storage.Child(objectStorage)
	if object == nil || !object.IsStorage {
		return attachment, nil
	}
	if !isMessage(object) {
		attachment.Object = object
		return attachment, nil
	}
	var err error
	attachment.Message, err = readMessage(object, embeddedHeaderSize, b)
	return attachment, err
}

// readProperties reads numbers and times from the property stream, and each longer value from its own stream.
func readProperties(storage *cfb.Entry, headerSize int) Properties {
	var rows []byte
	if stream := storage.Child(propertyStream); stream != nil {
		// Some writers give a message the other kind of header, and rows still end where the stream does.
		if len(stream.Data)%rowSize != headerSize%rowSize && headerSize != childHeaderSize {
			headerSize = topHeaderSize + embeddedHeaderSize - headerSize
		}
		rows = stream.Data[min(headerSize, len(stream.Data)):]
	}
	properties := make(Properties, 0, len(storage.Children)+len(rows)/rowSize/2)
	for ; len(rows) >= rowSize; rows = rows[rowSize:] {
		kind := Type(le.Uint16(rows))
		if kind == TypeInteger32 || kind == TypeTime {
			properties.set(ID(le.Uint16(rows[2:])), kind, rows[8:rowSize])
		}
	}
	for _, child := range storage.Children {
		digits, found := strings.CutPrefix(child.Name, valuePrefix)
		if !found || child.IsStorage || len(digits) != 8 {
			continue
		}
		if tag, err := strconv.ParseUint(digits, 16, 32); err == nil {
			properties.set(ID(tag>>16), Type(tag), child.Data)
		}
	}
	return properties
}
