package convert

import (
	"io"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/inertname"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/internal/uniquename"
	"github.com/relink/relink/mhtml/render"
	"github.com/relink/relink/rewrite/sanitize"
)

const (
	pngType    = "image/png"
	scriptType = "text/javascript"
	svgType    = "image/svg+xml"
)

// form is what is stored of a part. One part can be stored in several.
type form uint8

const (
	exactBytes form = iota
	asPage
	asSheet
	asScript
	asPicture // TIFF as PNG, or SVG made inert
)

type entryKey struct {
	part *mhtml.Part
	form form
}

// entry is one file of a folder, or one part of an archive.
type entry struct {
	entryKey
	mediaType string
	isOffered bool // as a download, under the name that its sender gave it
	name, url string
	content   io.WriterTo
	size      int64
}

func (e *entry) isConverted() bool { return e.form == asPage || e.form == asSheet }

func (e *entry) file() render.File {
	return render.File{Part: e.part, Filename: content.Filename(e.part), MediaType: e.mediaType, Download: e.isOffered, Content: e.content}
}

func newExactEntry(p *mhtml.Part, isOffered bool) *entry {
	return &entry{
		entryKey:  entryKey{p, exactBytes},
		mediaType: opaqueType(p),
		isOffered: isOffered,
		content:   content.File{Part: p},
		size:      p.RawSize(),
	}
}

// svgEntry holds a picture that stays inert even when it is opened by itself.
func svgEntry(p *mhtml.Part) *entry {
	picture, err := sanitize.SVG(p.Body(), p.Param("charset"))
	if err != nil { // It is past a limit, and is kept as a file that no browser opens.
		return newExactEntry(p, false)
	}
	return &entry{entryKey: entryKey{p, asPicture}, mediaType: svgType, content: rope.Join(rope.Bytes(picture)), size: int64(len(picture))}
}

// claimName returns an unused, readable name that is valid on every system.
func claimName(taken uniquename.Set, e *entry) string {
	stem, extension := content.DiskName(content.Filename(e.part))
	if !e.isOffered || extension == "" {
		stem, extension = inertname.ForType(stem, extension, e.mediaType)
	}
	if e.form == exactBytes || e.form == asScript {
		stem, extension = inertname.Exact(stem, extension, e.part)
	}
	return taken.Claim(stem, extension)
}
