package render

import (
	"bytes"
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
	data    *dataurl.Streamed
	refusal Reason

	inElement      bool // a tag shows it, as opposed to a rule that may match nothing
	imageUses      int64
	backgroundUses int64
	number         dataurl.Shared // from 1, once it has a style rule
	sharedIn       [inFontFace]bool
}

// converted is a picture that has been made from a part. It is a [dataurl.Source].
type converted []byte

func (c converted) Open() (io.ReadSeeker, error) { return bytes.NewReader(c), nil }

func (c converted) RawSize() int64 { return int64(len(c)) }

func (c converted) Header(string) string { return "" }

func (c converted) WriteTo(w io.Writer) (int64, error) { return bytes.NewReader(c).WriteTo(w) }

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
	isPicture := use == rewrite.AsImage
	isPlayed := (use == rewrite.AsFont || use == rewrite.AsMedia) && !strings.HasPrefix(p.MediaType, "text/")
	if !p.IsLeaf() || !isPicture && !isPlayed {
		return &file{refusal: Unsupported}
	}
	key := fileKey{part: p}
	f := r.files[key]
	switch {
	case f != nil && (f.refusal == "" || isPicture || isShowable(p.MediaType)):
		return f
	case isPicture || isShowable(p.MediaType):
		f = r.picture(p)
	case mediatype.IsMedia(p.MediaType):
		f = r.store(File{Part: p, MediaType: p.MediaType}, nil)
	default: // Under its own label, a browser might open it as a document.
		f = r.store(File{Part: p, MediaType: opaqueType}, nil)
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
		picture, refusal := r.tiffAsPNG(p)
		if refusal != "" {
			return &file{refusal: refusal}
		}
		return r.store(File{Part: p, MediaType: "image/png"}, picture)
	case !isShowable(mediaType):
		return &file{refusal: Unsupported}
	case r.CheckPictures && isCorrupt(mediaType, r.bodyOf(p)):
		return &file{refusal: Corrupt}
	case mediaType == svgType && r.FileURL != nil: // A stored file can be opened as a document.
		inert, err := sanitize.SVG(r.bodyOf(p), p.Param("charset"))
		if err != nil || len(inert) == 0 { // Its own bytes must not be stored in its place.
			r.fail(err)
			return &file{refusal: Corrupt}
		}
		return r.store(File{Part: p, MediaType: svgType}, inert)
	}
	return r.store(File{Part: p, MediaType: mediaType}, nil)
}

// store gives a file its URL. Picture is what to store in place of the part's own body, or nil.
func (r *renderer) store(f File, picture converted) *file {
	switch {
	case r.FileURL != nil:
		url := r.FileURL(describe(f, picture))
		r.sources.allowStored(url)
		return &file{url: url}
	case picture != nil: // The application has no URL for it.
		return r.embed(f.MediaType, picture)
	case r.PartURL == nil:
		return r.embed(f.MediaType, f.Part)
	}
	url := r.PartURL(f.Part)
	if !f.Download {
		r.sources.allow(url, Image)
	}
	return &file{url: url}
}

// describe fills in what only Options.FileURL needs to know.
func describe(f File, picture converted) File {
	f.Filename = content.Filename(f.Part)
	f.Content = content.File{Part: f.Part}
	if f.Download {
		f.MediaType = f.Part.DetectType()
	}
	if picture != nil {
		f.Content = picture
		f.Filename = strings.TrimSuffix(f.Filename, path.Ext(f.Filename)) + mediatype.Extensions(f.MediaType)[0]
	}
	return f
}

func (r *renderer) embed(mediaType string, source dataurl.Source) *file {
	data, err := dataurl.Of(mediaType, source)
	r.fail(err)
	return &file{data: data}
}

// bodyOf returns a part's decoded body. If that cannot be fetched, the page fails.
func (r *renderer) bodyOf(p *mhtml.Part) []byte {
	body, err := p.Content()
	r.fail(err)
	return body
}
