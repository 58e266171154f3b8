package site

import (
	"strings"

	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/inertname"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/render"
)

// store puts a file into the site under a name that comes from its content, so that identical ones are stored once.
func (m *articleMaker) store(f render.File, isSanitized bool) (name string, size int64) {
	hash, size, err := hashOf(f.Content)
	m.fail(err)
	name = m.filesFolder + hash + extensionOf(f, isSanitized)
	if m.err == nil {
		m.fail(m.putFile(name, f.Content))
	}
	return name, size
}

// extensionOf returns an extension under which a page can load a file, and no browser opens it as a live document.
func extensionOf(f render.File, isSanitized bool) string {
	_, extension := content.DiskName(strings.ToLower(f.Filename))
	if strings.ContainsFunc(strings.TrimPrefix(extension, "."), isNoLetterOrDigit) {
		extension = ""
	}
	if !f.Download || extension == "" {
		_, extension = inertname.ForType("", extension, f.MediaType)
	}
	if mediaType := mediatype.ByExtension(extension); mediatype.IsRaster(mediaType) {
		extension = mediatype.Extensions(mediaType)[0] // So a .jpeg and a .jpg are one file.
	}
	if isSanitized {
		return extension
	}
	kept, added := inertname.Exact("", extension, f.Part)
	return kept + added
}

func (m *articleMaker) writeAttachments(out *markup, a *article, files []render.Attachment) {
	if len(files) == 0 {
		return
	}
	out.add(`<ul class="files" aria-label="Attachments">`)
	for _, file := range files {
		name, size := m.store(render.File{
			Part: file.Part, Filename: file.Filename, MediaType: file.MediaType,
			Download: true, Content: content.File{Part: file.Part},
		}, false)
		out.add(`<li><span class="clip"></span>`)
		if attached := m.openAttached(a, file); attached != nil {
			out.add(`<a href="{}{}.html"><bdi>{}</bdi></a> `, toRoot, attached.stem, attached.title)
			out.add(`<a class="quiet" href="{}{}" download="{}">Save, {}</a>`, toRoot, name, file.Filename, readableSize(size))
		} else {
			out.add(`<a href="{}{}" download="{}"><bdi>{}</bdi></a> <span class="quiet">{}</span>`, toRoot, name, file.Filename, file.Filename, readableSize(size))
		}
		out.add("</li>\n")
	}
	out.add("</ul>\n")
}
