package unpack

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"path"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// contentIDsIn returns what the cid: URLs in some HTML name, in lower case. The pictures
// that it shows cannot be told by their flags, which each program sets in its own way.
func contentIDsIn(html []byte) map[string]bool {
	const scheme = "cid"
	ids := map[string]bool{}
	for {
		before, after, found := bytes.Cut(html, []byte(":"))
		if !found {
			return ids
		}
		html = after
		if !ascii.EqualFold(before[max(len(before)-len(scheme), 0):], scheme) {
			continue
		}
		end := bytes.IndexAny(html, "\"'<>)\r\n")
		if end < 0 {
			end = len(html)
		}
		id := strings.ToLower(uri.Unescape(string(html[:end])))
		unquoted, _, _ := strings.Cut(id, " ")
		ids[id] = true
		ids[unquoted] = true
		html = html[end:]
	}
}

func (j *job) readAttachment(it *item, stored *mapi.Attachment, shown map[string]bool) error {
	if stored.Message != nil {
		return j.addMessage(it, stored.Message)
	}
	a := it.describe(stored)
	target := stored.Text(it.charset, mapi.AttachLongPathname, mapi.AttachPathname)
	switch {
	case target != "" && isReference(stored):
		return j.addReference(it, a.name, target)
	case a.mediaType == "multipart/signed" && len(it.Attachments) == 1 && header.StartsWithField(a.content):
		return j.addSigned(it, a)
	case string(stored.Find(mapi.AttachEncoding).Value) == macBinaryID:
		if err := j.unwrapMacBinary(it, &a); err != nil {
			return err
		}
	}
	if it.html == nil || !a.isShown(shown) {
		return j.addFile(it, a)
	}
	a.isInline = true
	d, err := j.attach(a)
	it.related = append(it.related, d)
	return err
}

// describe returns the file that an attachment holds.
func (it *item) describe(stored *mapi.Attachment) attachment {
	text := func(ids ...mapi.ID) string { return stored.Text(it.charset, ids...) }
	mediaType, params, _ := header.ParseParams(text(mapi.AttachMIMETag))
	a := attachment{
		name:      text(mapi.AttachLongFilename, mapi.AttachFilename, mapi.DisplayName),
		mediaType: mediaType,
		charset:   params.Get("charset"),
		contentID: strings.Trim(text(mapi.AttachContentID), "<> "),
		location:  strings.TrimSpace(text(mapi.AttachContentLocation)),
		content:   stored.Find(mapi.AttachData).Value,
	}
	if extension := text(mapi.AttachExtension); a.name == "" && extension != "" {
		a.name = "attachment" + extension
	}
	if stored.Object != nil {
		a.name = text(mapi.DisplayName, mapi.AttachLongFilename)
		readObject(stored.Object, &a)
	}
	return a
}

// addSigned makes signed mail the body again. Outlook stores it whole, as the one attachment (MS-OXOSMIME).
func (j *job) addSigned(it *item, a attachment) error {
	signed, err := j.rawEntity(a.content)
	if err != nil {
		return err
	}
	it.signed = signed
	a.name = cmp.Or(a.name, signedMailName)
	return j.addFile(it, a.kept())
}

// macBinaryID marks a file that is stored together with its resource fork (MS-OXCMSG section 2.2.2.20).
const macBinaryID = "\x2a\x86\x48\x86\xf7\x14\x03\x0b\x01"

// unwrapMacBinary narrows a file to its data fork, and keeps the whole beside it.
func (j *job) unwrapMacBinary(it *item, a *attachment) error {
	const headerSize, atDataSize = 128, 83
	whole := a.content
	if len(whole) < headerSize || whole[0] != 0 {
		return nil
	}
	size := int64(binary.BigEndian.Uint32(whole[atDataSize:]))
	if size == 0 || size > int64(len(whole)-headerSize) {
		return nil
	}
	a.content = whole[headerSize : headerSize+size]
	a.mediaType = ""
	return j.addFile(it, attachment{name: a.name + ".bin", mediaType: "application/x-macbinary", content: whole}.kept())
}

// isShown reports whether the HTML may show a file. One with an address is always among the page's resources.
func (a *attachment) isShown(contentIDs map[string]bool) bool {
	return a.location != "" || a.contentID != "" && contentIDs[strings.ToLower(a.contentID)]
}

// isReference reports whether an attachment is only the path or URL of a file.
func isReference(stored *mapi.Attachment) bool {
	const byValue = 1
	return stored.Integer(mapi.AttachMethod) > byValue && stored.Object == nil && len(stored.Find(mapi.AttachData).Value) == 0
}

func (j *job) addFile(it *item, a attachment) error {
	d, err := j.attach(a)
	it.files = append(it.files, d)
	return err
}

// addReference shows where a file lies, since an empty attachment would pass for the file.
func (j *job) addReference(it *item, name, target string) error {
	note, err := j.newText("text/plain", []byte(strings.TrimSpace(name+" <"+target+">")))
	it.files = append(it.files, note)
	return err
}

func (j *job) addMessage(outer *item, m *mapi.Message) error {
	inner, err := j.readItem(m, outer.charset)
	if err != nil {
		return err
	}
	outer.damaged = outer.damaged || inner.damaged
	outer.lossy = outer.lossy || inner.lossy
	d, err := j.forward(inner)
	outer.files = append(outer.files, d)
	return err
}

// forward returns an item as an attached message.
func (j *job) forward(it *item) (*mhtml.Draft, error) {
	composed, err := j.composeItem(it)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(it.subject(), "message") + ".eml"
	return mhtml.NewAttachment("message/rfc822", name, composed), j.budget.Spend(int64(len(composed)))
}

// withExtension gives a name the extension of a media type, unless it has one.
func withExtension(name, mediaType string) string {
	if mediatype.ByExtension(path.Ext(name)) != "" {
		return name
	}
	return name + cmp.Or(mediatype.Extensions(mediaType)...)
}
