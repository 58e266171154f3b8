package render

import (
	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/rewrite/sanitize"
)

// The sanitizer gets a placeholder for each data: URL and each embedded sheet.
// Placeholders are filled in once all bodies are done, when it is known how often each file is used.

// slot is what one placeholder stands for: a file or a sheet.
type slot struct {
	file     *file
	place    place
	fragment string

	sheet    []byte // sanitized, with placeholders of its own
	expanded *rope.Rope
}

// place is where a file's URL stands.
type place uint8

const (
	inAttribute place = iota
	inImageSource
	inBackgroundAttribute
	inStyleAttribute
	inSheet
	inFontFace
)

func placeOf(l *mhtml.Link) place {
	switch {
	case kindOf(l.Use) == Font:
		return inFontFace
	case l.Attribute == "":
		return inSheet
	case l.Attribute == "style":
		return inStyleAttribute
	case l.Attribute == "background":
		return inBackgroundAttribute
	case l.Attribute == "src" && l.Element == "img":
		return inImageSource
	}
	return inAttribute
}

func (p place) isCSS() bool { return p >= inStyleAttribute }

func (p place) isBackground() bool {
	return p == inBackgroundAttribute || p == inStyleAttribute || p == inSheet
}

// placeholder registers a slot.
func (r *renderer) placeholder(s slot) string {
	if s.file != nil && s.place.isBackground() && s.fragment == "" {
		s.file.backgroundUses++
	}
	r.slots = append(r.slots, s)
	return sanitize.Placeholder(len(r.slots) - 1)
}

// expand adds sanitized text to markup, with its placeholders filled in.
func (r *renderer) expand(out *rope.Rope, text []byte) {
	for r.err == nil {
		before, number, after, found := sanitize.CutPlaceholder(text)
		out.Add(rope.Bytes(before))
		if !found {
			return
		}
		s := &r.slots[number]
		if s.file != nil {
			r.addFileURL(out, s)
		} else {
			out.Add(r.expandedSheet(s).AsPiece())
		}
		r.fail(r.account.Fits(out.Size()))
		text = after
	}
}

func (r *renderer) expandedSheet(s *slot) *rope.Rope {
	if s.expanded == nil {
		s.expanded = &rope.Rope{}
		r.expand(s.expanded, s.sheet)
	}
	return s.expanded
}

// Sizes in bytes that decide when a picture is written once, in a style rule.
const (
	// minSharedSize is about what a reference to the rule takes.
	minSharedSize = 128
	// maxBackgroundRepeats is low, since a rule does all that a background does.
	maxBackgroundRepeats = 16 << 10
	// maxImageRepeats is higher, since a reader cannot save a picture that a rule draws.
	maxImageRepeats = 256 << 10
)

func (r *renderer) addFileURL(out *rope.Rope, s *slot) {
	if r.share(s) {
		out.Add(rope.Text(sharedReference(s)))
		return
	}
	fragment := ""
	if s.fragment != "" {
		fragment = "#" + uri.Escape(uri.Unescape(s.fragment[len("#"):]), uri.Component)
	}
	if s.place.isCSS() {
		out.Add(rope.Text("url("), rope.Of(s.file.data), rope.Text(fragment+")"))
	} else {
		out.Add(rope.Of(s.file.data), rope.Text(fragment))
	}
}

// share reports whether a use of a file refers to the page's one copy, and notes that the copy is needed.
func (r *renderer) share(s *slot) bool {
	f := s.file
	size := f.data.Size()
	switch {
	case s.fragment != "" || size < minSharedSize:
		return false
	case s.place == inImageSource:
		f.imageUses++
		if f.imageUses == 1 || f.imageUses*size <= maxImageRepeats {
			return false
		}
	case !s.place.isBackground() || (f.backgroundUses-1)*size <= maxBackgroundRepeats:
		return false
	case s.place == inSheet && size > dataurl.MaxProperty:
		return false
	}
	if f.number == 0 {
		r.shared = append(r.shared, f)
		f.number = dataurl.Shared(len(r.shared))
	}
	f.sharedIn[s.place] = true
	return true
}

func sharedReference(s *slot) string {
	stand := s.file.number.StandIn()
	switch {
	case s.place == inImageSource || s.place == inBackgroundAttribute:
		return stand
	case s.file.data.Size() > dataurl.MaxProperty:
		return "url(" + stand + ")"
	}
	return s.file.number.Variable()
}

// sharedRules returns the <style> with the pictures that are used too often to repeat.
func (r *renderer) sharedRules() rope.Piece {
	if len(r.shared) == 0 {
		return rope.Piece{}
	}
	out := rope.Join(rope.Text("<style>"))
	for _, f := range r.shared {
		r.addSharedRules(out, f)
	}
	out.Add(rope.Text("</style>\n"))
	return rope.Of(out)
}

func (r *renderer) addSharedRules(out *rope.Rope, f *file) {
	image := rope.Of(rope.Join(rope.Text("url("), rope.Of(f.data), rope.Text(")")))
	addRule := func(before, after string) { out.Add(rope.Text(before), image, rope.Text(after)) }
	root := r.root()
	fitsProperty := f.data.Size() <= dataurl.MaxProperty
	if fitsProperty {
		addRule(root+"{"+f.number.Property()+":", "}")
		image = rope.Text(f.number.Variable())
	}
	within := ":where(" + root + ") "
	if r.Fragment {
		within = root + " " // It must outweigh the fragment's reset.
	}
	mark := f.number.Mark()
	if f.sharedIn[inImageSource] {
		addRule(within+f.number.ImageRule(), "}")
	}
	if f.sharedIn[inBackgroundAttribute] {
		addRule(within+`:where([background$="`+mark+`"]){background-image:`, "}")
	}
	if f.sharedIn[inStyleAttribute] && !fitsProperty {
		addRule(within+`[style*="`+mark+`)"]{background-image:`, "!important}")
	}
}
