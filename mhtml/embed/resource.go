package embed

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/rewrite"
)

// resource is an answer that fits its place, ready to become a part.
type resource struct {
	draft *mhtml.Draft
	loads []load // those of a style sheet
}

func newResource(l load, a *answer) (*resource, error) {
	content, err := os.ReadFile(a.path)
	if err != nil {
		return nil, err
	}
	mediaType, err := typeFor(l.use, a.mediaType, content)
	if err != nil {
		return nil, err
	}
	r := &resource{draft: &mhtml.Draft{Body: content}}
	params := map[string]string{}
	if l.use == rewrite.AsStyleSheet {
		params["charset"], err = r.readSheet(a)
		if err != nil {
			return nil, err
		}
	}
	r.draft.SetLocation(l.url)
	r.draft.Header.Set("Content-Transfer-Encoding", "base64")
	r.draft.Header.SetContentDisposition("inline", nil)
	r.draft.Header.SetContentType(mediaType, params)
	return r, nil
}

// typeFor returns the media type of an answer, or an error if it is not what
// its place needs. Servers answer many requests with a page that says "not found".
func typeFor(use rewrite.Use, stated string, content []byte) (string, error) {
	if len(content) == 0 {
		return "", errors.New("the answer is empty")
	}
	sniffed := mediatype.Sniff(content)
	isFont := strings.HasPrefix(sniffed, "font/") || sniffed == "application/vnd.ms-fontobject" || sniffed == "image/svg+xml"
	switch {
	case use == rewrite.AsImage && strings.HasPrefix(sniffed, "image/"):
		return sniffed, nil
	case use == rewrite.AsImage:
		return "", fmt.Errorf("the answer is %s, not a picture", sniffed)
	case use == rewrite.AsFont && isFont:
		return sniffed, nil
	case use == rewrite.AsFont:
		return "", fmt.Errorf("the answer is %s, not a font", sniffed)
	case stated != "text/css": // Browsers refuse such a sheet too.
		return "", fmt.Errorf("the answer has the type %q, not that of a style sheet", stated)
	case sniffed != "text/plain":
		return "", fmt.Errorf("the answer is %s, not a style sheet", sniffed)
	}
	return stated, nil
}

// readSheet finds what a sheet loads, and returns its charset. It makes those URLs
// absolute, because after a redirect the sheet's location is no longer its base.
func (r *resource) readSheet(a *answer) (charset string, err error) {
	sheet, err := rewrite.Scan(r.draft.Body, rewrite.SyntaxCSS, &rewrite.Options{Base: a.finalURL, Charset: a.charset})
	if err != nil {
		return "", err
	}
	r.draft.Body = sheet.Rewrite(func(ref rewrite.Ref) (string, bool) {
		l, ok := remoteLoad(&ref)
		if ok {
			r.loads = append(r.loads, l)
		}
		return withFragmentOf(ref.URL, l.url), ok
	})
	return sheet.Charset, nil
}

func withFragmentOf(original, url string) string {
	_, fragment := uri.CutFragment(original)
	return url + fragment
}
