package mapi

import "bytes"

// oneOffProvider marks an entry ID that spells an address out (MS-OXCDATA section 2.2.5.1).
const oneOffProvider = "\x81\x2b\x1f\xa4\xbe\xa3\x10\x19\x9d\x6e\x00\xdd\x01\x0f\x54\x02"

// ReadOneOff returns the [DisplayName] and [EmailAddress] in an entry ID, or nil if it only points into an address book.
func ReadOneOff(entryID []byte) Properties {
	const unicodeFlag = 0x8000
	c := cursor{rest: entryID}
	c.take(4) // flags
	if string(c.take(guidSize)) != oneOffProvider {
		return nil
	}
	c.take(2) // version
	kind := TypeString8
	if c.uint16()&unicodeFlag != 0 {
		kind = TypeString
	}
	name := c.takeString(kind)
	c.takeString(kind) // the type of address
	address := c.takeString(kind)
	return Properties{{DisplayName, kind, name}, {EmailAddress, kind, address}}
}

// takeString reads up to a null character.
func (c *cursor) takeString(kind Type) []byte {
	null := []byte{0}
	if kind == TypeString {
		null = []byte{0, 0}
	}
	size := 0
	for size < len(c.rest) && !bytes.HasPrefix(c.rest[size:], null) {
		size += len(null)
	}
	return c.take(uint32(size + len(null)))
}

// ReplyRecipients reads the list in [ReplyRecipientEntries] (MS-OXCDATA section 2.3.3).
func (m *Message) ReplyRecipients() []Properties {
	c := cursor{rest: m.Find(ReplyRecipientEntries).Value}
	count := c.uint32()
	c.take(4) // the list's size
	var recipients []Properties
	for ; count > 0 && !c.short; count-- {
		if recipient := ReadOneOff(c.takePadded(c.uint32())); recipient != nil {
			recipients = append(recipients, recipient)
		}
	}
	return recipients
}
