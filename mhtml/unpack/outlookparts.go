package unpack

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// openMSG shows an attached .msg as a forwarded message. It stays as a file too, since someone attached it as one.
func (o *opener) openMSG(p *mhtml.Part, content []byte) error {
	if !bytes.HasPrefix(content, []byte(cfb.Signature)) {
		return nil // Other programs use the extension as well.
	}
	it, err := o.readOutlook(&msgFormat, content)
	if err != nil {
		return err
	}
	if it.Message == nil {
		if it.damaged {
			return o.keepUnreadable(p, content, DamagedMSG)
		}
		return nil
	}
	forwarded, err := o.forward(it)
	if err != nil {
		return err
	}
	return o.replaceAndKeep(p, content, forwarded)
}

// openTNEF puts the body and files of a winmail.dat in its place.
func (o *opener) openTNEF(p *mhtml.Part, content []byte) error {
	it, err := o.readOutlook(&tnefFormat, content)
	if err != nil {
		return err
	}
	original := attachmentOf(p, content)
	original.name = cmp.Or(original.name, "winmail.dat")
	if err := o.keepIfNeeded(it, original); err != nil {
		return err
	}
	body, err := o.bodyOf(it)
	if err != nil {
		return err
	}
	merged, err := o.mergeBody(p, it, body)
	if err != nil {
		return err
	}
	parts := it.files
	if !merged {
		parts = slices.Insert(parts, 0, body)
	}
	o.replacements[p] = join("mixed", parts...)
	if o.replacements[p] == nil && !isAfterFirstPart(p) { // A message, or a multipart, cannot be left with nothing.
		o.replacements[p] = mhtml.NewText("text/plain", "")
	}
	return nil
}

func isAfterFirstPart(p *mhtml.Part) bool { return p.Parent != nil && p.Parent.Children[0] != p }

// mergeBody makes a winmail.dat's body the better alternative to the text that
// Outlook sends ahead of it, so that the reader does not see the same words twice.
func (o *opener) mergeBody(p *mhtml.Part, it *item, body *mhtml.Draft) (merged bool, err error) {
	if body == nil || !hasParent(p, "multipart/mixed") {
		return false, nil
	}
	siblings := p.Parent.Children
	if p != siblings[len(siblings)-1] && p != siblings[1] { // Outlook puts it last, and a mailing list may add a footer.
		return false, nil
	}
	first := siblings[0]
	_, isTaken := o.replacements[first]
	if isTaken || first.MediaType != "text/plain" || first.IsAttachment() {
		return false, nil
	}
	text, err := first.Content()
	switch {
	case err != nil:
		return false, err
	case isBlank(text):
		o.replacements[first] = body
	case isCorrelated(p, it):
		o.replacements[first] = join("alternative", textLike(first, text), body)
	default:
		return false, nil // It is another message's winmail.dat, and the text is its own.
	}
	return true, nil
}

// isCorrelated reports whether a winmail.dat was made for the message that holds it.
func isCorrelated(p *mhtml.Part, it *item) bool {
	top := p
	for top.Parent != nil && !top.Parent.IsMessage() {
		top = top.Parent
	}
	correlator := top.Header("X-MS-TNEF-Correlator")
	key := it.textOf(mapi.TNEFCorrelationKey)
	return correlator != "" && (key == "" || key == correlator)
}
