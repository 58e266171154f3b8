package mapi

import (
	"bytes"
	"slices"
	"time"

	"github.com/relink/relink/mhtml/unpack/internal/budget"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
)

// TNEFSignature begins every TNEF stream.
const TNEFSignature = "\x78\x9f\x3e\x22"

// The attributes of MS-OXTNEF section 2.1.3.2, without the type in their upper half, on which writers disagree.
const (
	attFrom                    = 0x8000
	attSubject                 = 0x8004
	attDateSent                = 0x8005
	attDateReceived            = 0x8006
	attMessageClass            = 0x8008
	attBody                    = 0x800C
	attAttachData              = 0x800F
	attAttachTitle             = 0x8010
	attAttachTransportFilename = 0x9001
	attAttachRendData          = 0x9002
	attMsgProps                = 0x9003
	attRecipTable              = 0x9004
	attAttachment              = 0x9005
	attOemCodepage             = 0x9007
	attOriginalMessageClass    = 0x0006

	levelMessage    = 1
	levelAttachment = 2
)

const guidSize = 16

// ReadTNEF reads a TNEF stream, which must begin with [TNEFSignature].
func ReadTNEF(data []byte, b *budget.Budget) (m *Message, damaged bool, err error) {
	if err := b.Enter(); err != nil {
		return nil, false, err
	}
	defer b.Leave()
	r := tnefReader{budget: b, message: &Message{}}
	if err := r.readAttributes(data); err != nil {
		return nil, false, err
	}
	// Encapsulated properties outrank the attributes that say the same.
	r.message.Properties = slices.Concat(r.fromAttributes, r.message.Properties)
	for i, attachment := range r.message.Attachments {
		attachment.Properties = slices.Concat(r.fromAttachmentAttributes[i], attachment.Properties)
		if err := r.openObject(attachment); err != nil {
			return nil, false, err
		}
	}
	return r.message, r.damaged, nil
}

type tnefReader struct {
	budget  *budget.Budget
	message *Message
	damaged bool

	fromAttributes           Properties
	fromAttachmentAttributes []Properties // for each of the message's attachments
}

func (r *tnefReader) readAttributes(data []byte) error {
	const keySize = 2
	c := cursor{rest: data}
	c.take(uint32(len(TNEFSignature)) + keySize)
	for len(c.rest) > 0 {
		level := c.rest[0]
		if level != levelMessage && level != levelAttachment {
			break
		}
		c.take(1)
		attribute := uint16(c.uint32())
		value := c.take(c.uint32())
		// Old writers get the checksum of a message class wrong, and MS-OXTNEF says to ignore it.
		if c.uint16() != checksum(value) && attribute != attMessageClass && attribute != attOriginalMessageClass {
			r.damaged = true
		}
		read := r.readMessageAttribute
		if level == levelAttachment {
			read = r.readAttachmentAttribute
		}
		if err := read(attribute, value); err != nil {
			return err
		}
	}
	if c.short || len(bytes.Trim(c.rest, "\x00\r\n")) > 0 {
		r.damaged = true
	}
	return nil
}

// checksum adds up a value's bytes, eight at a time since it covers every attached file.
func checksum(value []byte) uint16 {
	const evenBytes = 0x00FF_00FF_00FF_00FF
	var sum uint16
	for ; len(value) >= 8; value = value[8:] {
		word := le.Uint64(value)
		pairSums := word&evenBytes + word>>8&evenBytes
		sum += uint16(pairSums * 0x0001_0001_0001_0001 >> 48) // The product has all four added in its top 16 bits.
	}
	for _, c := range value {
		sum += uint16(c)
	}
	return sum
}

func (r *tnefReader) readMessageAttribute(attribute uint16, value []byte) error {
	switch attribute {
	case attMsgProps:
		return r.readProperties(&cursor{rest: value}, &r.message.Properties)
	case attRecipTable:
		return r.readRecipients(&cursor{rest: value})
	case attOemCodepage:
		r.fromAttributes.setDefault(MessageCodepage, TypeInteger32, value)
	case attMessageClass:
		r.fromAttributes.setDefault(MessageClass, TypeString8, value)
	case attSubject:
		r.fromAttributes.setDefault(Subject, TypeString8, value)
	case attBody:
		r.fromAttributes.setDefault(Body, TypeString8, value)
	case attDateSent:
		r.fromAttributes.setDefault(ClientSubmitTime, TypeTime, readDate(value))
	case attDateReceived:
		r.fromAttributes.setDefault(MessageDeliveryTime, TypeTime, readDate(value))
	case attFrom:
		r.readSender(value)
	}
	return nil
}

// readDate converts a date in the sender's time zone, which it does not name.
func readDate(value []byte) []byte {
	c := cursor{rest: value}
	var fields [6]int
	for i := range fields {
		fields[i] = int(c.uint16())
	}
	return TimeValue(time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], 0, time.UTC))
}

// readSender reads a name, and an address of the form "SMTP:name@example.org".
func (r *tnefReader) readSender(value []byte) {
	c := cursor{rest: value}
	c.take(4) // the structure's kind and size
	nameSize := c.uint16()
	addressSize := c.uint16()
	r.fromAttributes.setDefault(SenderName, TypeString8, c.take(uint32(nameSize)))
	_, address, _ := bytes.Cut(c.take(uint32(addressSize)), []byte(":"))
	r.fromAttributes.setDefault(SenderEmailAddress, TypeString8, address)
}

func (r *tnefReader) readRecipients(c *cursor) error {
	for count := c.uint32(); count > 0 && !c.short; count-- {
		if err := r.budget.AddPart(); err != nil {
			return err
		}
		var recipient Properties
		if err := r.readProperties(c, &recipient); err != nil {
			return err
		}
		r.message.Recipients = append(r.message.Recipients, recipient)
	}
	return nil
}

func (r *tnefReader) readAttachmentAttribute(attribute uint16, value []byte) error {
	m := r.message
	if attribute == attAttachRendData || len(m.Attachments) == 0 {
		if err := r.budget.AddPart(); err != nil {
			return err
		}
		m.Attachments = append(m.Attachments, &Attachment{})
		r.fromAttachmentAttributes = append(r.fromAttachmentAttributes, nil)
	}
	last := len(m.Attachments) - 1
	switch attribute {
	case attAttachment:
		return r.readProperties(&cursor{rest: value}, &m.Attachments[last].Properties)
	case attAttachData:
		r.fromAttachmentAttributes[last].setDefault(AttachData, TypeBinary, value)
	case attAttachTitle, attAttachTransportFilename:
		r.fromAttachmentAttributes[last].setDefault(AttachFilename, TypeString8, value)
	}
	return nil
}

// readProperties reads a list of properties (MS-OXTNEF section 2.1.3.4).
func (r *tnefReader) readProperties(c *cursor, properties *Properties) error {
	const memoryPerProperty = 32
	for count := c.uint32(); count > 0 && !c.short; count-- {
		if err := r.budget.Spend(memoryPerProperty); err != nil {
			return err
		}
		kind := Type(c.uint16())
		id := ID(c.uint16())
		if id >= firstNamedID {
			skipName(c)
		}
		value := readValue(c, kind)
		if len(value) > 0 {
			properties.set(id, kind, value)
		}
	}
	if c.short {
		r.damaged = true
	}
	return nil
}

func skipName(c *cursor) {
	c.take(guidSize)
	isString := c.uint32() != 0
	numberOrSize := c.uint32()
	if isString {
		c.takePadded(numberOrSize)
	}
}

// readValue reads past a property's values, and returns the last.
func readValue(c *cursor, kind Type) []byte {
	var size uint32
	isCounted := false
	switch kind &^ multipleFlag {
	case typeNull, TypeInteger16, TypeInteger32, TypeFloating32, TypeErrorCode, TypeBoolean:
		size = 4
	case TypeFloating64, TypeCurrency, TypeFloatingTime, TypeInteger64, TypeTime:
		size = 8
	case TypeGUID:
		size = guidSize
	case TypeString8, TypeString, TypeBinary, TypeObject:
		isCounted = true
	default:
		c.short = true // Without its size, nothing after it can be found.
		return nil
	}
	count := uint32(1)
	if isCounted || kind&multipleFlag != 0 {
		count = c.uint32()
	}
	var value []byte
	for ; count > 0 && !c.short; count-- {
		if isCounted {
			size = c.uint32()
		}
		value = c.takePadded(size)
	}
	return value
}

// openObject reads an attached message or OLE object. Each follows the 16 bytes that name its interface.
func (r *tnefReader) openObject(attachment *Attachment) error {
	data := attachment.Find(AttachData)
	if data.Type != TypeObject {
		return nil
	}
	content := data.Value[min(guidSize, len(data.Value)):]
	attachment.set(AttachData, TypeBinary, content)
	if bytes.HasPrefix(content, []byte(TNEFSignature)) {
		embedded, damaged, err := ReadTNEF(content, r.budget)
		attachment.Message = embedded
		r.damaged = r.damaged || damaged
		return err
	}
	if file := cfb.Read(content); file != nil && !file.Damaged {
		attachment.Object = file.Root
	}
	return nil
}
