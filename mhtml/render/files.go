package render

import (
	"io"
	"path"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/sanitize"
)

const (
	svgType    = "image/svg+xml"
	opaqueType = "application/octet-stream"
)

type fileKey struct {
	part     *mhtml.Part
	download bool
}

// file is a part that the page shows or offers. It has a URL, or data, or a reason to have neither.
type file struct {
	url     string // the caller's
	data    dataURL
	refusal Reason

	inElement      bool // a tag shows it, as opposed to a rule that may match nothing
	imageUses      int64
	backgroundUses int64
	number         int // from 1, once it has a style rule
	sharedIn       [inFontFace]bool
}

// dataURL is written in place of each placeholder for its file.
type dataURL interface {
	io.WriterTo
	MaxLen() int64
}

// held is content in memory. Unlike a reader, it can be written any number of times.
type held string

func (h held) WriteTo(w io.Writer) (int64, error) { return strings.NewReader(string(h)).WriteTo(w) }

func (h held) MaxLen() int64 { return int64(len(h)) }

// urlOf returns the URL to write for one use of a file.
func (r *renderer) urlOf(f *file, place place, fragment string) string {
	if f.data == nil {
		r.spend(len(f.url))
		return f.url + fragment
	}
	return r.placeholder(slot{file: f, place: place, fragment: fragment})
}

// download returns a part as a link offers it.
func (r *renderer) download(p *mhtml.Part) *file {
	key := fileKey{part: p, download: true}
	f := r.files[key]
	if f == nil {
		f = r.store(File{Part: p, MediaType: opaqueType, Download: true}, nil)
		r.files[key] = f
	}
	return f
}

// shown returns a part as the page shows it.
func (r *renderer) shown(p *mhtml.Part, use rewrite.Use) *file {
	key := fileKey{part: p}
	f := r.files[key]
	if f != nil {
		return f
	}
	switch {
	case !p.IsLeaf():
		return &file{refusal: Unsupported}
	case use == rewrite.AsImage:
		f = r.picture(p)
	case (use == rewrite.AsFont || use == rewrite.AsMedia) && !strings.HasPrefix(p.MediaType, "text/"):
		f = r.store(File{Part: p, MediaType: p.MediaType}, nil)
	default:
		return &file{refusal: Unsupported}
	}
	r.files[key] = f
	if f.refusal == "" {
		r.displayed[p] = true
	}
	return f
}

// isUnreadable reports whether a part turned out to be no picture that a browser can show.
func (r *renderer) isUnreadable(p *mhtml.Part) bool {
	f := r.files[fileKey{part: p}]
	return f != nil && f.refusal != ""
}

// isInElement reports whether a tag of an HTML body shows a part.
func (r *renderer) isInElement(p *mhtml.Part) bool {
	f := r.files[fileKey{part: p}]
	return f != nil && f.inElement
}

func isShowable(mediaType string) bool { return mediatype.IsRaster(mediaType) || mediaType == svgType }

func (r *renderer) picture(p *mhtml.Part) *file {
	isServed := r.PartURL != nil && r.FileURL == nil
	if isServed && !r.CheckPictures && isShowable(p.MediaType) {
		return r.store(File{Part: p, MediaType: p.MediaType}, nil) // Its body need not be fetched.
	}
	mediaType := p.DetectType()
	switch {
	case mediaType == "image/tiff":
		converted, refusal := r.tiffAsPNG(p)
		if refusal != "" {
			return &file{refusal: refusal}
		}
		return r.store(File{Part: p, MediaType: "image/png"}, converted)
	case !isShowable(mediaType):
		return &file{refusal: Unsupported}
	case r.CheckPictures && isCorrupt(mediaType, r.bodyOf(p)):
		return &file{refusal: Corrupt}
	case mediaType == svgType && r.FileURL != nil: // A stored file can be opened as a document.
		inert, err := sanitize.SVG(r.bodyOf(p), p.Param("charset"))
		r.fail(err)
		return r.store(File{Part: p, MediaType: svgType}, inert)
	}
	return r.store(File{Part: p, MediaType: mediaType}, nil)
}

// store gives a file its URL. Converted is what to store in place of the part's own body, or nil.
func (r *renderer) store(f File, converted []byte) *file {
	stored := &file{}
	switch {
	case r.FileURL != nil:
		f.Filename = content.Filename(f.Part)
		f.Content = content.File{Part: f.Part}
		if f.Download {
			f.MediaType = f.Part.DetectType()
		}
		if converted != nil {
			f.Content = held(converted)
			f.Filename = strings.TrimSuffix(f.Filename, path.Ext(f.Filename)) + mediatype.Extensions(f.MediaType)[0]
		}
		stored.url = r.FileURL(f)
		r.sources.allowStored(stored.url)
	case converted != nil: // The application has no URL for it.
		stored.data = held(dataurl.Bytes(f.MediaType, converted))
	case r.PartURL != nil:
		stored.url = r.PartURL(f.Part)
		if !f.Download {
			r.sources.allow(stored.url, Image)
		}
	default:
		data, err := dataurl.Of(f.MediaType, f.Part)
		if err != nil {
			r.fail(err)
			return stored
		}
		stored.data = data
	}
	return stored
}

// bodyOf returns a part's decoded body. If that cannot be fetched, the page fails.
func (r *renderer) bodyOf(p *mhtml.Part) []byte {
	body, err := p.Content()
	r.fail(err)
	return body
}
