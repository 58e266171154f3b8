package mhtml

import (
	"sync"

	"github.com/relink/relink/mhtml/internal/mimetree"
	"github.com/relink/relink/mhtml/internal/scanopts"
)

// Part is a node of a message's MIME tree. Its fields are for reading only:
// [Message.Edit] makes changes.
type Part struct {
	Parent *Part
	// Children are the parts of a multipart, or the top part of a forwarded message.
	Children []*Part

	MediaType string // in lower case, such as "text/html"
	ContentID string // without brackets; empty if it has none

	message *Message
	node    *mimetree.Part // its place in the input, its headers and its body
	hasType bool           // MediaType is more than MIME's default
	root    *Part
	scope   *scope
	address
	scanOptions

	// These are worked out when first needed.
	detectType   sync.Once
	detectedType string
	generateCID  sync.Once
	generatedCID string
}

type scanOptions = scanopts.Stored

// IsLeaf reports whether the part has a body of its own and no parts below it.
// A multipart that could not be split is a leaf.
func (p *Part) IsLeaf() bool { return len(p.Children) == 0 }

// IsMessage reports whether the part's media type is that of a forwarded message.
func (p *Part) IsMessage() bool { return p.node.IsMessage() }

// IsHTML reports whether the part's media type is HTML or XHTML.
func (p *Part) IsHTML() bool {
	return p.MediaType == "text/html" || p.MediaType == "application/xhtml+xml"
}

// IsAttachment reports whether the part's Content-Disposition is "attachment".
func (p *Part) IsAttachment() bool { return p.node.IsAttachment() }

// IsSigned reports whether the part lies within a multipart/signed or a
// multipart/encrypted, where it cannot be edited.
func (p *Part) IsSigned() bool { return p.node.Signed }

// InAggregate reports whether the part lies within a multipart/related of its own message.
func (p *Part) InAggregate() bool { return p.scope.related != nil }

func (p *Part) isRelated() bool { return p.MediaType == "multipart/related" }

// Contains reports whether other is the part itself or lies below it.
func (p *Part) Contains(other *Part) bool {
	for other != nil && other != p {
		other = other.Parent
	}
	return other == p
}

// Section returns the part's IMAP section number, such as "2.1" (RFC 9051 section
// 6.4.5). The multipart at the top of a message is "TEXT", or "2.TEXT" in part 2.
func (p *Part) Section() string { return p.node.Section() }
