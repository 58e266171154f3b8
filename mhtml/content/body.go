package content

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml"
)

// Kind says how a body is shown.
type Kind uint8

// The kinds of body.
const (
	// HTML is an HTML or XHTML part.
	HTML Kind = iota
	// Text is plain text. [Lines] reads it.
	Text
	// Image is a picture that stands between other bodies. Leave it out if an
	// HTML body displays it. It is also one of the message's files.
	Image
	// Forwarded is the header block of a message that is forwarded inline. Its
	// Part is that message's top part, and that message's bodies follow.
	Forwarded
	// Invitation is a calendar. [ReadCalendar] reads it.
	Invitation
	// Encrypted stands for content that needs a key. Its parts are among the files.
	Encrypted
)

// Body is one of the things that a reader is shown.
type Body struct {
	Part *mhtml.Part
	Kind Kind
	// Alternative is the plain text that the sender gave in place of an HTML
	// body, or nil. Show it where the HTML shows no text and no picture.
	Alternative *mhtml.Part
	// Depth counts the forwarded messages around the body. A Forwarded body counts its own.
	Depth int
}

// layout walks the MIME tree and fills a Content.
type layout struct {
	*Content
	depth int

	// These hold for the message being walked, apart from those that it forwards.
	hasText   bool
	calendars []*mhtml.Part
}

func (l *layout) addMessage(top *mhtml.Part) {
	firstBody := len(l.Bodies)
	firstFile := len(l.files)
	l.add(top, false)
	l.addInvitation(firstBody, firstFile)
}

func (l *layout) addBody(p *mhtml.Part, kind Kind) {
	l.Bodies = append(l.Bodies, Body{Part: p, Kind: kind, Depth: l.depth})
}

// add lays out a part. The main part of an aggregate or of some alternatives is
// shown whatever its name or disposition, since nothing else would be.
func (l *layout) add(p *mhtml.Part, isMain bool) {
	switch {
	case p.IsLeaf():
		l.addLeaf(p, isMain)
	case p.IsMessage():
		l.addForwarded(p)
	case p.MediaType == "multipart/alternative":
		l.addAlternatives(p)
	case p.MediaType == "multipart/related":
		l.addAggregate(p)
	case p.MediaType == "multipart/encrypted":
		l.addBody(p, Encrypted)
		l.addFiles(p)
	default:
		for _, child := range p.Children {
			l.add(child, false)
		}
	}
}

func (l *layout) addForwarded(p *mhtml.Part) {
	if p.IsAttachment() {
		l.addFile(p, referable)
		return
	}
	if p.Filename() != "" {
		l.addFile(p, displayed)
	}
	inner := layout{Content: l.Content, depth: l.depth + 1}
	inner.addBody(p.Children[0], Forwarded)
	inner.addMessage(p.Children[0])
}

func (l *layout) addAlternatives(p *mhtml.Part) {
	firstBody := len(l.Bodies)
	var plain *mhtml.Part
	for _, child := range p.Children {
		if child.Contains(p.Root()) {
			l.add(child, true)
			continue
		}
		l.addFilesOfAlternative(child)
		if root := child.Root(); root.MediaType == "text/plain" && !root.IsAttachment() {
			plain = root
		}
	}
	// Where the HTML comes in several pieces, the plain text stands for none of them alone.
	var only *Body
	for i := firstBody; i < len(l.Bodies); i++ {
		if l.Bodies[i].Kind != HTML {
			continue
		}
		if only != nil {
			return
		}
		only = &l.Bodies[i]
	}
	if only != nil && only.Alternative == nil {
		only.Alternative = plain
	}
}

// addFilesOfAlternative keeps what an alternative that is not shown holds besides its text.
func (l *layout) addFilesOfAlternative(p *mhtml.Part) {
	switch {
	case !p.IsLeaf() && !p.IsMessage():
		for _, child := range p.Children {
			l.addFilesOfAlternative(child)
		}
	case !isProse(p) || p.IsAttachment() || p.Filename() != "":
		l.addFile(p, referable)
	}
}

func (l *layout) addAggregate(p *mhtml.Part) {
	holdsRoot := func(child *mhtml.Part) bool { return child.Contains(p.Root()) }
	main := p.Children[slices.IndexFunc(p.Children, holdsRoot)]
	l.add(main, true)
	for _, child := range p.Children {
		switch {
		case child == main:
		case child.ContentID == "" && !hasLocation(child):
			// No link can name the part, so its sender meant it to follow.
			l.add(child, false)
		default:
			l.addFiles(child)
		}
	}
}

// addFiles adds each leaf and each forwarded message in p as a file.
func (l *layout) addFiles(p *mhtml.Part) {
	if p.IsLeaf() || p.IsMessage() {
		l.addFile(p, referable)
		return
	}
	for _, child := range p.Children {
		l.addFiles(child)
	}
}

func (l *layout) addLeaf(p *mhtml.Part, isMain bool) {
	if isEncryptedLeaf(p) {
		l.addBody(p, Encrypted)
		l.addFile(p, referable)
		return
	}
	if p.IsAttachment() && !isMain || isCalendar(p) {
		l.addFile(p, referable)
		return
	}
	mediaType := mediaTypeOf(p)
	if isWebImage(mediaType) || mediaType == "image/tiff" {
		l.addBody(p, Image)
		l.addFile(p, displayed)
		return
	}
	if !isReadable(p) {
		l.addFile(p, referable)
		return
	}
	isNamed := p.Filename() != ""
	if isNamed && l.hasText && !isMain {
		l.addFile(p, referable)
		// Netscape attaches a page so, and its sender expects it to be shown as well.
		if p.IsHTML() && isMarkedInline(p) {
			l.addBody(p, HTML)
		}
		return
	}
	l.hasText = true
	if p.IsHTML() {
		l.addBody(p, HTML)
	} else {
		l.addBody(p, Text)
	}
	if p.IsAttachment() || isNamed && !l.webPage {
		l.addFile(p, displayed)
	}
}

func isMarkedInline(p *mhtml.Part) bool {
	disposition, _, _ := strings.Cut(p.Header("Content-Disposition"), ";")
	return strings.EqualFold(strings.TrimSpace(disposition), "inline")
}

// isProse reports whether a part is one of the forms in which senders offer a message's text.
func isProse(p *mhtml.Part) bool {
	switch p.MediaType {
	case "text/plain", "text/enriched", "text/richtext", "text/x-amp-html", "text/watch-html", "text/markdown":
		return true
	}
	return p.IsHTML()
}

// isReadable reports whether a person can read a leaf as it is. Text of an
// unknown subtype is plain text (RFC 2046 section 4.1.4).
func isReadable(p *mhtml.Part) bool {
	switch p.MediaType {
	case "text/vcard", "text/x-vcard", "text/directory", "text/rtf", "message/partial":
		return false
	}
	kind, _, _ := strings.Cut(p.MediaType, "/")
	return p.IsHTML() || kind == "text" || kind == "multipart" || kind == "message" && !p.IsMessage()
}

// isEncryptedLeaf recognizes OpenPGP armor in place of a text (RFC 9580 section 6.2),
// and S/MIME that is not merely signed (RFC 8551 section 3.2.2).
func isEncryptedLeaf(p *mhtml.Part) bool {
	if p.MediaType == "text/plain" && p.InMemory() && !p.IsAttachment() {
		return bytes.HasPrefix(bytes.TrimSpace(p.RawBody()), []byte("-----BEGIN PGP MESSAGE-----"))
	}
	if p.MediaType != "application/pkcs7-mime" && p.MediaType != "application/x-pkcs7-mime" {
		return false
	}
	switch strings.ToLower(p.Param("smime-type")) {
	case "enveloped-data", "authenveloped-data":
		return true
	case "":
		return p.Parent == nil || p.Parent.IsMessage()
	}
	return false
}
