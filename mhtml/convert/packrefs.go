package convert

import (
	"errors"
	"html"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
)

// follow adds what a file loads, and points its references at the parts.
func (p *packer) follow(f *packedFile) error {
	syntax, isDocument := map[string]rewrite.Syntax{
		"text/html": rewrite.SyntaxHTML, "text/css": rewrite.SyntaxCSS,
		"image/svg+xml": rewrite.SyntaxXML, "application/xhtml+xml": rewrite.SyntaxXML,
	}[f.mediaType]
	if !isDocument || f.path == "" {
		return nil
	}
	opts := &rewrite.Options{Base: fileURL(filepath.Join(p.rootPath, f.path)), PageCharset: f.pageCharset}
	if f == p.files[0] {
		opts.Visit = p.noteTitle
	}
	doc, err := rewrite.Scan(f.content, syntax, opts)
	if err != nil {
		return err
	}
	f.charset = doc.Charset
	f.content = doc.Rewrite(func(ref rewrite.Ref) (string, bool) {
		target, targetErr := p.target(&ref, doc.Charset)
		if limit := (&mhtml.LimitError{}); errors.As(targetErr, &limit) {
			err = targetErr
		} else if targetErr != nil && !p.skipped[ref.URL] {
			p.skipped[ref.URL], p.Skipped = true, append(p.Skipped, ref.Value+": "+targetErr.Error())
		}
		if target == nil {
			return "", false
		}
		return p.address(&ref, target)
	})
	return err
}

func (p *packer) noteTitle(t *rewrite.Token) {
	if t.Kind == rewrite.TextToken && t.Name == "title" && p.title == "" {
		p.title = strings.Join(strings.Fields(html.UnescapeString(string(t.Raw()))), " ")
	}
}

func fileURL(absolute string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}).String()
}

// target returns the file that a reference loads, or nil.
func (p *packer) target(ref *rewrite.Ref, charset string) (*packedFile, error) {
	switch scheme := rewrite.Scheme(ref.URL); {
	case ref.Role != rewrite.Load || ref.IsFragment() || strings.HasPrefix(ref.Value, "//"):
		return nil, nil
	case scheme == "data" && p.options.Mail && ref.Use == rewrite.AsImage:
		return p.addDataImage(ref.Value), nil
	case scheme != "file" && len(scheme) != 1:
		return nil, nil
	case ref.IsRelative() && strings.HasPrefix(ref.Value, "/"):
		return p.addFile(localPath(fileURL(p.rootPath)+rewrite.Resolve("file:", ref.Value)[len("file:"):]), ref.Use, charset)
	}
	return p.addFile(localPath(ref.URL), ref.Use, charset)
}

// localPath returns the path that a file: URL names.
func localPath(fileURL string) string {
	name := fileURL[:strings.IndexAny(fileURL+"?", "?#")]
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	if rewrite.Scheme(name) == "file" {
		name = strings.TrimPrefix(strings.TrimPrefix(name[len("file:"):], "//localhost"), "//")
	}
	if rest := filepath.FromSlash(strings.TrimPrefix(name, "/")); filepath.VolumeName(rest) != "" {
		return rest
	}
	return filepath.FromSlash(name)
}

func (p *packer) addDataImage(value string) *packedFile {
	value, _, _ = strings.Cut(value, "#")
	if known := p.byKey[value]; known != nil {
		return known
	}
	mediaType, content, ok := dataurl.Parse(value)
	if !ok || !strings.HasPrefix(mediaType, "image/") {
		return nil
	}
	return p.add(value, &packedFile{mediaType: mediatype.Clean(mediaType), content: content})
}

// location hides where the file lay on disk.
func (f *packedFile) location() string { return madeUpOrigin + (&url.URL{Path: f.path}).EscapedPath() }

// address returns the URL for a reference to a file, unless it works in the archive as it is.
func (p *packer) address(ref *rewrite.Ref, target *packedFile) (string, bool) {
	fragment := ""
	if i := strings.IndexByte(ref.Value, '#'); i >= 0 {
		fragment = ref.Value[i:]
	}
	if p.options.Mail {
		return "cid:" + target.id + fragment, true
	}
	base, local := strings.CutPrefix(ref.Base, strings.TrimSuffix(fileURL(p.rootPath), "/")+"/")
	url := target.location() + fragment
	return url, !local || ref.BaseKind != rewrite.GivenBase || rewrite.Resolve(madeUpOrigin+base, ref.Value) != url
}
