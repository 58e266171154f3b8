// Package mapi reads Outlook's messages, from .msg files (MS-OXMSG) and from TNEF
// streams (MS-OXTNEF), into the lists of properties that both hold.
package mapi

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
)

var le = binary.LittleEndian

// Message is an Outlook item.
type Message struct {
	Properties
	Recipients  []Properties
	Attachments []*Attachment
}

// Attachment is a file, which is in its [AttachData], or a message, or an OLE object, or a mere path.
type Attachment struct {
	Properties
	Message *Message
	Object  *cfb.Entry
}

// Property is one value, as it was stored.
type Property struct {
	ID    ID
	Type  Type
	Value []byte
}

// Properties lists properties. Of two with one ID, the later counts.
type Properties []Property

// Find returns the property with an ID. If there is none, its Type is 0.
func (ps Properties) Find(id ID) Property {
	for i := len(ps) - 1; i >= 0; i-- {
		if ps[i].ID == id {
			return ps[i]
		}
	}
	return Property{}
}

// Integer returns a 32-bit property, or 0.
func (ps Properties) Integer(id ID) int {
	p := ps.Find(id)
	if p.Type != TypeInteger32 || len(p.Value) < 4 {
		return 0
	}
	return int(le.Uint32(p.Value))
}

// A FILETIME counts tenths of microseconds from the year 1601.
const (
	ticksPerSecond  = 10_000_000
	secondsTo1970   = 11_644_473_600
	firstUnrealYear = 4500 // Outlook writes 4501 for "no date".
)

// Time returns a time, or the zero time.
func (ps Properties) Time(id ID) time.Time {
	p := ps.Find(id)
	if p.Type != TypeTime || len(p.Value) < 8 {
		return time.Time{}
	}
	seconds := int64(le.Uint64(p.Value)/ticksPerSecond) - secondsTo1970
	t := time.Unix(seconds, 0).UTC()
	if seconds <= 0 || t.Year() >= firstUnrealYear {
		return time.Time{}
	}
	return t
}

// TimeValue returns the stored form of a time.
func TimeValue(t time.Time) []byte {
	return le.AppendUint64(nil, uint64(t.Unix()+secondsTo1970)*ticksPerSecond)
}

// Text returns the first of some properties that is not empty, in UTF-8. Those that are not Unicode are read in a charset.
func (ps Properties) Text(c *charset.Charset, ids ...ID) string {
	for _, id := range ids {
		if text := ps.Find(id).Text(c); len(text) > 0 {
			return string(text)
		}
	}
	return ""
}

// Text returns a string in UTF-8. One that is not Unicode is read in a charset, which may be nil if it is unknown.
func (p Property) Text(c *charset.Charset) []byte {
	switch p.Type {
	case TypeString:
		c = charset.ForCodePage(codePageUTF16)
		p.Value = p.Value[:len(p.Value)&^1]
	case TypeString8, TypeBinary:
		if c == nil {
			c = charset.Guess(p.Value)
		}
	default:
		return nil
	}
	return bytes.TrimRight(c.Decode(p.Value), "\x00")
}

// set adds a property, so that it replaces any earlier one with its ID.
func (ps *Properties) set(id ID, kind Type, value []byte) {
	if id < firstNamedID && kind != TypeErrorCode && kind != typeNull {
		*ps = append(*ps, Property{id, kind, value})
	}
}

// setDefault adds a property, unless there is one with its ID.
func (ps *Properties) setDefault(id ID, kind Type, value []byte) {
	if !slices.ContainsFunc(*ps, func(p Property) bool { return p.ID == id }) {
		ps.set(id, kind, value)
	}
}
