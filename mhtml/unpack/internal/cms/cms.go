// Package cms takes the content out of S/MIME signed data (RFC 5652 section 5). It verifies nothing.
//
// Libraries for PKCS #7 convert the whole structure first, to any depth, and give
// nothing for a message that is cut off or has an odd certificate.
package cms

import "bytes"

// The first bytes of elements in BER.
const (
	tagInteger     = 0x02
	tagOctetString = 0x04
	tagObjectID    = 0x06
	tagSequence    = 0x30
	tagSet         = 0x31
	tagExplicit    = 0xA0
	constructed    = 0x20
)

const signedDataID = "\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02" // 1.2.840.113549.1.7.2

const indefinite = -1

// Content returns the content that was signed. It is nil for anything else, such as
// encrypted data, a signature that stands beside its content, or a list of certificates.
func Content(data []byte) (content []byte, damaged bool) {
	r := reader{rest: data}
	r.enter(tagSequence) // ContentInfo
	if !bytes.Equal(r.read(tagObjectID), []byte(signedDataID)) {
		return nil, false
	}
	r.enter(tagExplicit)
	r.enter(tagSequence) // SignedData
	r.read(tagInteger)
	r.read(tagSet)               // the digest algorithms
	size := r.enter(tagSequence) // EncapsulatedContentInfo
	before := len(r.rest)
	r.read(tagObjectID)
	if r.failed || before-len(r.rest) == size || r.atEndMark() {
		return nil, r.failed
	}
	r.enter(tagExplicit)
	content = r.read(tagOctetString)
	return content, r.failed
}

// reader reads elements in turn. After a failure it reads nothing more.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) atEndMark() bool { return bytes.HasPrefix(r.rest, []byte{0, 0}) }

// enter reads the tag and length of an element.
func (r *reader) enter(tag byte) (size int) {
	if r.failed || len(r.rest) < 2 || r.rest[0] != tag {
		r.failed = true
		return 0
	}
	first := int(r.rest[1])
	r.rest = r.rest[2:]
	switch {
	case first < 0x80:
		return first
	case first == 0x80:
		return indefinite
	}
	const largest = 1<<23 - 1 // One more byte then still fits in 31 bits.
	for _, c := range r.take(first - 0x80) {
		size = min(size, largest)<<8 | int(c)
	}
	return size
}

// take returns the next bytes, or as many of them as there are.
func (r *reader) take(size int) []byte {
	if size > len(r.rest) {
		r.failed = true
		size = len(r.rest)
	}
	taken := r.rest[:size:size]
	r.rest = r.rest[size:]
	return taken
}

// read returns an element's content. Where that is written in pieces, it joins them.
func (r *reader) read(tag byte) []byte {
	if len(r.rest) > 0 && r.rest[0] == tag|constructed {
		return r.readPieces()
	}
	size := r.enter(tag)
	if size == indefinite {
		r.failed = true
		return nil
	}
	return r.take(size)
}

// readPieces joins the primitive elements within a constructed one, at any depth.
func (r *reader) readPieces() []byte {
	var content []byte
	size := r.enter(r.rest[0])
	start := len(r.rest)
	awaitedEndMarks := 0
	if size == indefinite {
		awaitedEndMarks = 1
	}
	for !r.failed && (awaitedEndMarks > 0 || start-len(r.rest) < size) {
		if r.atEndMark() || len(r.rest) == 0 {
			r.take(2)
			awaitedEndMarks--
			continue
		}
		tag := r.rest[0]
		if tag&constructed == 0 {
			content = append(content, r.take(max(r.enter(tag), 0))...)
		} else if r.enter(tag) == indefinite {
			awaitedEndMarks++
		}
	}
	return content
}
