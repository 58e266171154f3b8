package convert

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/emersion/go-message/mail"
	"github.com/zeebo/xxh3"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
)

// PackOptions adjusts [Pack]. A nil *PackOptions means the defaults.
type PackOptions struct {
	// Root is the folder that files may be read from, and that a reference
	// beginning with "/" starts at. By default it is the page's own folder.
	Root string
	// Mail makes a message ready to send: references become cid: URLs, and data: images become parts.
	Mail bool

	From    *mail.Address
	To      []*mail.Address
	Subject string // by default the page's title

	// MaxSize bounds the bytes of all files. Zero means [mhtml.DefaultMaxSize].
	MaxSize int64
}

// Packed is a page with the files that it uses.
type Packed struct {
	// Skipped lists the local references that were left as they are, each with the reason.
	Skipped []string

	options PackOptions
	title   string
	files   []*packedFile
	sources []fs.FileInfo
}

type packedFile struct {
	path      string // below the root, with slashes; empty for a data: image
	mediaType string
	charset   string
	id        string
	content   []byte

	use         rewrite.Use
	pageCharset string
}

type packer struct {
	*Packed
	root     *os.Root
	rootPath string
	byKey    map[string]*packedFile
	skipped  map[string]bool
	size     int64
}

// Pack reads an HTML page and, recursively, the local files that it loads. It
// reads nothing outside the root, whether by "..", a file: URL or a link, and
// nothing from the network.
func Pack(page string, opts *PackOptions) (*Packed, error) {
	p := packer{Packed: &Packed{}, byKey: map[string]*packedFile{}, skipped: map[string]bool{}}
	if opts != nil {
		p.options = *opts
	}
	p.options.MaxSize = cmp.Or(p.options.MaxSize, mhtml.DefaultMaxSize)
	absolute, err := filepath.Abs(page)
	if err != nil {
		return nil, err
	}
	if p.rootPath, err = filepath.Abs(cmp.Or(p.options.Root, filepath.Dir(absolute))); err != nil {
		return nil, err
	}
	if p.root, err = os.OpenRoot(p.rootPath); err != nil {
		return nil, err
	}
	defer p.root.Close() //nolint:errcheck // It was only read.
	first, err := p.addFile(absolute, rewrite.AsFrame, "")
	if err == nil && first.mediaType != "text/html" && first.mediaType != "application/xhtml+xml" {
		err = fmt.Errorf("not an HTML page: it looks like %s", first.mediaType)
	}
	for i := 0; err == nil && i < len(p.files); i++ {
		err = p.follow(p.files[i])
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", page, err)
	}
	return p.Packed, nil
}

var errOutsideRoot = errors.New("it lies outside the root folder")

func (p *packer) addFile(absolute string, use rewrite.Use, pageCharset string) (*packedFile, error) {
	relative, err := filepath.Rel(p.rootPath, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return nil, errOutsideRoot
	}
	f := &packedFile{path: filepath.ToSlash(relative), use: use, pageCharset: pageCharset}
	if known := p.byKey[f.path]; known != nil {
		return known, nil
	}
	if f.content, err = p.read(relative); err != nil {
		if failure := (&fs.PathError{}); errors.As(err, &failure) {
			err = failure.Err
		}
		return nil, err
	}
	sniffed, _, _ := strings.Cut(http.DetectContentType(f.content), ";")
	f.mediaType = cmp.Or(mediatype.ByExtension(path.Ext(f.path)), sniffed)
	if use == rewrite.AsStyleSheet {
		f.mediaType = "text/css"
	}
	return p.add(f.path, f), nil
}

func (p *packer) read(relative string) ([]byte, error) {
	info, err := p.root.Stat(relative)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	if p.size += info.Size(); p.size > p.options.MaxSize {
		return nil, &mhtml.LimitError{Limit: mhtml.SizeLimit, Max: p.options.MaxSize}
	}
	p.sources = append(p.sources, info)
	return p.root.ReadFile(relative)
}

func (p *packer) add(key string, f *packedFile) *packedFile {
	f.id = madeUpID(xxh3.Hash128Seed(f.content, xxh3.HashString(f.path)))
	p.byKey[key], p.files = f, append(p.files, f)
	return f
}

// Holds reports whether the file at a path is one of those that were packed.
func (p *Packed) Holds(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(p.sources, func(source fs.FileInfo) bool { return os.SameFile(source, info) })
}

// WriteTo writes the archive or message.
func (p *Packed) WriteTo(w io.Writer) (int64, error) {
	var out bytes.Buffer
	if err := p.compose(&out); err != nil {
		return 0, err
	}
	return out.WriteTo(w)
}
