package convert

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/emersion/go-message/mail"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/buffered"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
)

// PackOptions adjusts [Pack], [PackFS] and [PackHTML]. A nil *PackOptions means the defaults.
type PackOptions struct {
	// Root is the folder that files may be read from, and that a reference
	// beginning with "/" starts at. For [Pack] it is by default the page's own folder.
	Root string
	// Mail makes a message ready to send: references become cid: URLs, data: images
	// become parts, linked sheets move into the page, and a text alternative is added.
	Mail bool

	From    *mail.Address
	To      []*mail.Address
	Subject string // by default the page's title

	// MaxSize bounds the bytes of all files. Zero means [mhtml.DefaultMaxSize].
	MaxSize int64
}

// Packed is a page with the files that it uses.
type Packed struct {
	// Draft is the archive or message. Its headers and parts may be changed before it is written.
	Draft *mhtml.Draft
	// Skipped lists the local references that were left as they are, each with the reason.
	Skipped []string
	// Sources are the paths of the files that were read from disk.
	Sources []string
}

// WriteTo writes the archive or message.
func (p *Packed) WriteTo(w io.Writer) (int64, error) { return buffered.Write(w, p.Draft.WriteTo) }

// Pack reads an HTML page and, recursively, the local files that it loads. It
// reads nothing outside the root, whether by "..", a file: URL or a link, and
// nothing from the network.
func Pack(page string, opts *PackOptions) (*Packed, error) {
	p := newPacker(opts)
	absolute, err := filepath.Abs(page)
	if err != nil {
		return nil, err
	}
	packed, err := p.inFolder(cmp.Or(p.Root, filepath.Dir(absolute)), func() (*packedFile, error) {
		return p.file(urlPath(absolute), rewrite.AsFrame, "")
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", page, err)
	}
	return packed, nil
}

// PackFS is [Pack] for a page in a file system, such as an [embed.FS]. The whole
// file system is the root, so the options' Root is not used.
func PackFS(fsys fs.FS, page string, opts *PackOptions) (*Packed, error) {
	p := newPacker(opts)
	p.fsys = fsys
	p.rootPath = virtualRoot
	packed, err := p.pack(func() (*packedFile, error) {
		return p.file(virtualRoot+"/"+page, rewrite.AsFrame, "")
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", page, err)
	}
	return packed, nil
}

// PackHTML is [Pack] for a page that is no file, such as a template's output.
// The page counts as lying in the options' Root. Without one it lies in the
// working directory, from which only pictures, sheets, fonts and media are read.
func PackHTML(page io.Reader, opts *PackOptions) (*Packed, error) {
	p := newPacker(opts)
	p.onlyResources = p.Root == ""
	content, err := io.ReadAll(io.LimitReader(page, p.MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) == 0 {
		return nil, errors.New("the page is empty")
	}
	return p.inFolder(cmp.Or(p.Root, "."), func() (*packedFile, error) {
		first := &packedFile{path: "-.html", mediaType: "text/html", content: content}
		return first, p.count(int64(len(content)))
	})
}

// virtualRoot is where the files of an [fs.FS] lie, for resolving their references.
const virtualRoot = "/fs"

type packedFile struct {
	path      string // below the root, with slashes; empty for a data: image
	mediaType string
	charset   string
	content   []byte
	id        string // set once the file is a part

	pageCharset string // of the page that links a sheet
}

// packer reads files. It knows each by the path in its file: URL, which has slashes on every system.
type packer struct {
	PackOptions
	fsys          fs.FS
	rootPath      string // with no slash at its end
	folder        string // the root on disk, if it is there
	onlyResources bool

	result  Packed
	files   map[string]*packedFile // by path, or by data: URL
	parts   []*packedFile
	skipped map[string]bool
	size    int64
	title   string
}

func newPacker(opts *PackOptions) *packer {
	p := &packer{files: map[string]*packedFile{}, skipped: map[string]bool{}}
	if opts != nil {
		p.PackOptions = *opts
	}
	p.MaxSize = cmp.Or(p.MaxSize, mhtml.DefaultMaxSize)
	return p
}

func (p *packer) inFolder(folder string, readPage func() (*packedFile, error)) (*Packed, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(absolute)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // It was only read.
	p.fsys = root.FS()
	p.folder = absolute
	p.rootPath = strings.TrimSuffix(urlPath(absolute), "/")
	return p.pack(readPage)
}

func (p *packer) pack(readPage func() (*packedFile, error)) (*Packed, error) {
	page, err := readPage()
	if err != nil {
		return nil, err
	}
	if page.mediaType != "text/html" && page.mediaType != "application/xhtml+xml" {
		return nil, fmt.Errorf("not an HTML page: it looks like %s", page.mediaType)
	}
	if err := p.followAll(page); err != nil {
		return nil, err
	}
	p.result.Draft, err = p.draft()
	if err != nil {
		return nil, err
	}
	return &p.result, nil
}

var (
	errOutsideRoot = errors.New("it lies outside the root folder")
	errNoResource  = errors.New("it is no picture, sheet, font or medium, and no root folder was named")
)

// file returns the file at an absolute path, and reads it if this is the first time.
func (p *packer) file(absolute string, use rewrite.Use, pageCharset string) (*packedFile, error) {
	relative, inRoot := strings.CutPrefix(path.Clean(absolute), p.rootPath+"/")
	if !inRoot {
		return nil, errOutsideRoot
	}
	known := p.files[relative]
	if known != nil {
		return known, nil
	}
	mediaType := mediatype.ByExtension(path.Ext(relative))
	if p.onlyResources && !mediatype.IsMedia(mediaType) && mediaType != "text/css" && mediaType != svgType {
		return nil, errNoResource
	}
	content, err := p.read(relative)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err // The caller names the file as the page did.
	}
	if err != nil {
		return nil, err
	}
	if use == rewrite.AsStyleSheet {
		mediaType = "text/css"
	} else if mediaType == "" {
		mediaType, _, _ = strings.Cut(http.DetectContentType(content), ";")
	}
	f := &packedFile{path: relative, mediaType: mediaType, content: content, pageCharset: pageCharset}
	p.files[relative] = f
	return f, nil
}

func (p *packer) read(relative string) ([]byte, error) {
	info, err := fs.Stat(p.fsys, relative)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	if err := p.count(info.Size()); err != nil {
		return nil, err
	}
	if p.folder != "" {
		p.result.Sources = append(p.result.Sources, filepath.Join(p.folder, filepath.FromSlash(relative)))
	}
	return fs.ReadFile(p.fsys, relative)
}

func (p *packer) count(size int64) error {
	p.size += size
	if p.size > p.MaxSize {
		return &mhtml.LimitError{Limit: mhtml.SizeLimit, Max: p.MaxSize}
	}
	return nil
}
