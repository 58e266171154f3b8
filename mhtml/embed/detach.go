package embed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/splice"
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/mimetree"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
)

// Detach moves the pictures, style sheets, fonts, sound and video that a
// message's pages load into a store, and puts their URLs there into the links.
// Every file is stored before Detach returns.
//
// A part that the message still needs stays in it as well: an attachment, an
// alternative, or one that signed content, a calendar or an attached page names.
// Frames, scripts and SVG are not stored, as they could run script on the store's site.
func Detach(ctx context.Context, m *mhtml.Message, store Store) (*Result, error) {
	documents, err := m.Documents()
	if err != nil {
		return nil, err
	}
	options := m.Options()
	d := &detachment{
		ctx:        ctx,
		store:      store,
		walk:       walk.New[*mhtml.Part, string](walk.NewAccount(options.MaxNesting, options.MaxOutput)),
		documentOf: map[*mhtml.Part]*mhtml.Document{},
		urls:       map[*mhtml.Part]string{},
		needed:     map[*mhtml.Part]bool{},
	}
	for _, document := range documents {
		d.documentOf[document.Part] = document
	}
	for _, document := range documents {
		if err := d.storeLoads(document); err != nil {
			return nil, err
		}
	}
	editor := m.Edit()
	editor.RewriteLinks(func(l *mhtml.Link) (string, bool) {
		url, stored := d.urls[l.Target]
		return url + l.Fragment(), stored && !isPicture(d.documentOf[l.Part])
	})
	d.removeStored(m, editor)
	output, err := editor.Apply(ctx)
	if err != nil {
		return nil, err
	}
	return &Result{Output: output, Parts: len(d.urls)}, nil
}

// detachment is the work on one message.
type detachment struct {
	ctx        context.Context
	store      Store
	walk       *walk.Walk[*mhtml.Part, string]
	documentOf map[*mhtml.Part]*mhtml.Document
	urls       map[*mhtml.Part]string // of the parts that are stored
	needed     map[*mhtml.Part]bool   // by a link that cannot be changed
}

func (d *detachment) storeLoads(document *mhtml.Document) error {
	isFixed := isPicture(document) || document.Part.IsSigned() || mimetree.IsClearSigned(document.Text)
	for i := range document.Links {
		l := &document.Links[i]
		if l.Target == nil {
			continue
		}
		if isFixed {
			d.needed[l.Target] = true
		} else if _, err := d.storeTarget(l); err != nil {
			return err
		}
	}
	return nil
}

// storeTarget returns the URL of a link's part in the store, or "" if it must stay out of there.
func (d *detachment) storeTarget(l *mhtml.Link) (string, error) {
	p := l.Target
	if l.Role != rewrite.Load || l.Use == rewrite.AsScript || !p.IsLeaf() {
		return "", nil
	}
	url, _, err := d.walk.Follow(p, func() (string, error) {
		sheet := d.documentOf[p]
		mediaType := p.DetectType()
		switch {
		case sheet != nil && sheet.Syntax == rewrite.SyntaxCSS:
			return d.storeSheet(sheet)
		case sheet != nil || !mediatype.IsMedia(mediaType) && l.Use != rewrite.AsFont:
			return "", nil
		case !mediatype.IsMedia(mediaType): // Fonts go under many types, none of which may choose the extension.
			mediaType = ""
		}
		return d.put(p, mediaType, p.Body())
	})
	return url, err
}

// storeSheet stores a sheet if all that it loads can be reached from the store.
func (d *detachment) storeSheet(sheet *mhtml.Document) (string, error) {
	var edits []splice.Edit
	for i := range sheet.Links {
		l := &sheet.Links[i]
		if l.Target == nil {
			if url, ok := rewrite.Absolute(*l.Ref); ok {
				edits = append(edits, l.Edit(url))
			}
			continue
		}
		url, err := d.storeTarget(l)
		if url == "" {
			return "", err
		}
		edits = append(edits, l.Edit(url+l.Fragment()))
	}
	text := splice.Apply(sheet.Text, edits)
	if !ascii.Valid(text) || !ascii.Valid(sheet.Part.Body()) { // A file has no header to name its charset.
		text = slices.Concat([]byte("\ufeff"), text)
	}
	return d.put(sheet.Part, "text/css", text)
}

func (d *detachment) put(p *mhtml.Part, mediaType string, content []byte) (string, error) {
	if err := d.ctx.Err(); err != nil {
		return "", err
	}
	extension := ".bin"
	if known := mediatype.Extensions(mediaType); known != nil {
		extension = known[0]
	}
	sum := sha256.Sum256(content) // With a weaker hash, a sender could replace another's picture.
	url, err := d.store(hex.EncodeToString(sum[:])+extension, content)
	if err != nil {
		return "", err
	}
	d.urls[p] = url
	return url, nil
}

func (d *detachment) removeStored(m *mhtml.Message, editor *mhtml.Editor) {
	namedElsewhere := d.idsInOtherText(m)
	removed := map[*mhtml.Part]int{} // by multipart
	for _, p := range m.Parts() {
		if d.urls[p] == "" || d.needed[p] || isShownByItself(p) {
			continue
		}
		isLast := removed[p.Parent] == len(p.Parent.Children)-1
		if !namedElsewhere[strings.ToLower(p.ContentID)] && !isLast {
			editor.Remove(p)
			removed[p.Parent]++
		}
	}
}

// isShownByItself holds for a part that matters even when no page loads it, or that cannot be removed.
func isShownByItself(p *mhtml.Part) bool {
	if p.Parent == nil || p.Parent.IsMessage() || p.IsSigned() || p.IsAttachment() {
		return true
	}
	return p.Parent.MediaType == "multipart/alternative" || p.Parent.MediaType == "multipart/related" && p.Parent.Root() == p
}

// cidPattern finds a cid: URL in a calendar or in markup that is not parsed.
var cidPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bcid:([^\s"'<>()]+)`) })

// idsInOtherText returns, in lower case, the ids that calendars and attached pages name. Those links are not rewritten.
func (d *detachment) idsInOtherText(m *mhtml.Message) map[string]bool {
	ids := map[string]bool{}
	for _, p := range m.Parts() {
		isCalendar := p.MediaType == "text/calendar"
		isUnscannedPage := p.IsHTML() && d.documentOf[p] == nil
		if !isCalendar && !isUnscannedPage {
			continue
		}
		text := string(mimetree.WithLineEnds(p.Body(), "\n"))
		if isCalendar { // Its lines are folded anywhere (RFC 5545 section 3.1).
			text = strings.NewReplacer("\n ", "", "\n\t", "").Replace(text)
		}
		for _, found := range cidPattern().FindAllStringSubmatch(text, -1) {
			ids[strings.ToLower(uri.Unescape(found[1]))] = true
		}
	}
	return ids
}
