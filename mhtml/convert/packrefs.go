package convert

import (
	"errors"
	"html"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/dataurl"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
)

// packWalk goes from a page to the files that it loads.
type packWalk struct {
	*packer
	// The parts are queued. A sheet that moves into a mail's page is followed, and yields its text.
	parts, sheets *walk.Walk[*packedFile, string]
}

// followAll makes parts of a page and of all that it loads.
func (p *packer) followAll(page *packedFile) error {
	account := walk.NewAccount(mhtml.DefaultMaxNesting, rewrite.DefaultMaxOutput(len(page.content)))
	w := packWalk{packer: p, parts: walk.New[*packedFile, string](account), sheets: walk.New[*packedFile, string](account)}
	w.addPart(page, rewrite.Hyperlink)
	return w.parts.Finish()
}

func (w *packWalk) addPart(f *packedFile, role rewrite.Role) {
	if w.parts.Met(f) {
		return
	}
	f.id = madeUpID(xxh3.Hash128Seed(f.content, xxh3.HashString(f.path)))
	w.packer.parts = append(w.packer.parts, f)
	w.parts.Queue(f, role, func() error { return w.follow(f) })
}

func syntaxOf(mediaType string) (rewrite.Syntax, bool) {
	switch mediaType {
	case "text/html":
		return rewrite.SyntaxHTML, true
	case "text/css":
		return rewrite.SyntaxCSS, true
	case svgType, "application/xhtml+xml":
		return rewrite.SyntaxXML, true
	}
	return 0, false
}

func (w *packWalk) scanOptions(f *packedFile) *rewrite.Options {
	return &rewrite.Options{Base: fileURL(w.rootPath + "/" + f.path), PageCharset: f.pageCharset}
}

// follow points a file's references at the parts.
func (w *packWalk) follow(f *packedFile) error {
	syntax, isDocument := syntaxOf(f.mediaType)
	if !isDocument || f.path == "" {
		return nil
	}
	isPage := f == w.packer.parts[0]
	if isPage && w.Mail {
		return w.followMailPage(f, syntax)
	}
	opts := w.scanOptions(f)
	if isPage {
		opts.Visit = w.noteTitle
		opts.Shallow = true
	}
	doc, err := rewrite.Scan(f.content, syntax, opts)
	if err != nil {
		return err
	}
	var failure error
	f.charset = doc.Charset
	f.content = doc.Rewrite(func(ref rewrite.Ref) (string, bool) {
		url, err := w.partURL(&ref, doc.Charset)
		if err != nil {
			failure = err
		}
		return url, url != ""
	})
	return failure
}

func (p *packer) noteTitle(t *rewrite.Token) {
	if t.Kind == rewrite.TextToken && t.Name == "title" && t.Namespace == rewrite.HTMLNamespace && p.title == "" {
		p.title = strings.Join(strings.Fields(html.UnescapeString(string(t.Raw()))), " ")
	}
}

// partURL makes a part of what a reference loads. It returns "" for a reference that stays as it is.
func (w *packWalk) partURL(ref *rewrite.Ref, charset string) (string, error) {
	target, err := w.target(ref, charset)
	if target == nil {
		return "", err
	}
	w.addPart(target, rewrite.Load)
	_, fragment := uri.CutFragment(ref.Value)
	if w.Mail {
		return mhtml.CIDURL(target.id) + fragment, nil
	}
	url := target.location() + fragment
	holder, inRoot := strings.CutPrefix(ref.Base, fileURL(w.rootPath+"/"))
	if inRoot && ref.BaseKind == rewrite.GivenBase && rewrite.Resolve(madeUpOrigin+holder, ref.Value) == url {
		return "", nil // It works in the archive as it is.
	}
	return url, nil
}

// target returns the file that a reference loads, or nil. It notes one that cannot be read, and fails only past a limit.
func (p *packer) target(ref *rewrite.Ref, charset string) (*packedFile, error) {
	if ref.Role != rewrite.Load || ref.IsFragment() || strings.HasPrefix(ref.Value, "//") {
		return nil, nil
	}
	scheme := uri.Scheme(ref.URL)
	if scheme == "data" && p.Mail && ref.Use == rewrite.AsImage {
		return p.dataImage(ref.Value), nil
	}
	if scheme != "file" && !isDriveLetter(scheme) {
		return nil, nil
	}
	absolute := localPath(ref.URL)
	if strings.HasPrefix(ref.Value, "/") {
		absolute = p.rootPath + localPath(rewrite.Resolve("file:///", ref.Value))
	}
	f, err := p.file(absolute, ref.Use, charset)
	_, isLimit := errors.AsType[*mhtml.LimitError](err)
	if err == nil || isLimit {
		return f, err
	}
	if !p.skipped[ref.URL] {
		p.skipped[ref.URL] = true
		p.result.Skipped = append(p.result.Skipped, ref.Value+": "+err.Error())
	}
	return nil, nil
}

func (p *packer) dataImage(url string) *packedFile {
	url, _ = uri.CutFragment(url)
	known := p.files[url]
	if known != nil {
		return known
	}
	mediaType, content, ok := dataurl.Parse(url)
	if !ok || !strings.HasPrefix(mediaType, "image/") {
		return nil
	}
	f := &packedFile{mediaType: mediatype.Clean(mediaType), content: content}
	p.files[url] = f
	return f
}

func isDriveLetter(scheme string) bool { return len(scheme) == 1 }

var inURLPath = uri.AllBut("-._~/$&+,:;=@")

// urlPath spells an absolute path of this system as a file: URL does, but without escapes.
func urlPath(absolute string) string {
	return "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")
}

func fileURL(urlPath string) string { return "file://" + uri.Escape(urlPath, inURLPath) }

// localPath returns the path in a file: URL or a Windows path, as [urlPath] spells it.
func localPath(url string) string {
	end := strings.IndexAny(url, "?#")
	if end >= 0 {
		url = url[:end]
	}
	if isDriveLetter(uri.Scheme(url)) {
		return "/" + strings.ReplaceAll(uri.Unescape(url), `\`, "/")
	}
	name := strings.TrimPrefix(url[len("file:"):], "//localhost")
	return uri.Unescape(strings.TrimPrefix(name, "//"))
}

// location hides where the file lay on disk.
func (f *packedFile) location() string { return madeUpOrigin + uri.Escape(f.path, inURLPath) }
