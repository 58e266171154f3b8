package unpack

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// Open returns a view of a message in which its containers are ordinary parts: winmail.dat, attached
// .msg files, S/MIME signed data, uuencoded files in plain text, AppleSingle and AppleDouble.
// No signature is verified.
//
// If there is nothing to open it returns msg itself, and it has then read only the
// headers and any plain text with no alternative. Opening a view again changes nothing.
func Open(msg *mhtml.Message) (*mhtml.Message, error) {
	var o *opener
	for level := 1; slices.ContainsFunc(msg.Parts(), isCandidate); level++ {
		if o == nil {
			o = &opener{job: newJob(msg.Options())}
		}
		view, err := o.openLevel(msg)
		if err != nil || len(o.replacements) == 0 {
			return view, err
		}
		if err := o.budget.CheckDepth(level); err != nil {
			return nil, err
		}
		msg = view // What came out of a container may be another.
	}
	return msg, nil
}

// HoldsLinks reports whether a message has links inside containers. A rewrite leaves those, since it keeps the containers' bytes.
func HoldsLinks(msg *mhtml.Message) bool {
	view, err := Open(msg)
	if err != nil {
		return true // A container past a limit may hold anything.
	}
	if view == msg {
		return false
	}
	outside, _ := msg.Links() // The rewrite itself reports this error.
	all, err := view.Links()
	return err != nil || len(all) > len(outside)
}

// opener finds what is to stand for the containers in a message.
type opener struct {
	*job
	replacements replacements
}

// openLevel opens the containers that are not inside others.
func (o *opener) openLevel(msg *mhtml.Message) (*mhtml.Message, error) {
	o.replacements = replacements{}
	defects := map[*mhtml.Part][]mhtml.DefectKind{}
	for _, p := range msg.Parts() {
		if err := o.openPart(p); err != nil {
			return nil, err
		}
		if len(o.defects) > 0 {
			defects[p] = o.defects
			o.defects = nil
		}
	}
	if len(o.replacements) == 0 {
		return msg, nil
	}
	return o.replacements.view(msg, defects)
}

func (o *opener) openPart(p *mhtml.Part) error {
	kind := containerOf(p)
	if kind == appleDouble {
		return o.openAppleDouble(p)
	}
	if _, isInPair := o.replacements[p.Parent]; kind == noContainer || isInPair {
		return nil
	}
	content, err := p.Content()
	if err != nil {
		return err
	}
	switch kind {
	case tnefPart:
		if bytes.HasPrefix(content, []byte(mapi.TNEFSignature)) {
			return o.openTNEF(p, content)
		}
		if strings.HasSuffix(p.MediaType, "tnef") {
			return o.keepUnreadable(p, content, DamagedTNEF)
		}
		return nil
	case msgPart:
		return o.openMSG(p, content)
	case signedData:
		return o.openSigned(p, content)
	case appleSingle:
		return o.openAppleSingle(p, content)
	default:
		return o.openText(p, content)
	}
}

// keepUnreadable leaves a container of which nothing can be read as a file.
func (o *opener) keepUnreadable(p *mhtml.Part, content []byte, defect mhtml.DefectKind) error {
	o.note(defect)
	return o.replaceAndKeep(p, content, nil)
}

// replaceAndKeep puts what was read from a container in its place, and the container after it.
func (o *opener) replaceAndKeep(p *mhtml.Part, content []byte, opened *mhtml.Draft) error {
	original, err := o.attach(attachmentOf(p, content).kept())
	o.replacements[p] = join("mixed", opened, original)
	return err
}
