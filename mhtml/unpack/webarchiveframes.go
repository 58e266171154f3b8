package unpack

import (
	"fmt"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml/unpack/internal/webarchive"
	"github.com/relink/relink/rewrite"
)

// linkMovedFrames returns a page's content, with cid: links to the frames that were redirected or
// had moved on. Such a frame is saved under its last URL, so only its place among the frames tells it.
func (f *flattener) linkMovedFrames(page *webarchive.Archive, ids map[*webarchive.Archive]string) []byte {
	if len(page.Frames) == 0 {
		return page.Main.Data
	}
	doc, err := rewrite.Scan(page.Main.Data, rewrite.SyntaxHTML, &rewrite.Options{Base: page.Main.URL, Charset: page.Main.Charset})
	if err != nil {
		return page.Main.Data // Whoever follows its links meets the same error.
	}
	refs, frames := unmatchedFrames(doc, page.Frames)
	if len(refs) == 0 || len(refs) != len(frames) {
		return page.Main.Data
	}
	targets := map[rewrite.Span]string{}
	for i, frame := range frames {
		f.frameIDs++
		ids[frame] = fmt.Sprintf("frame-%d@webarchive.invalid", f.frameIDs)
		targets[refs[i].Span] = "cid:" + ids[frame]
	}
	return doc.Rewrite(func(ref rewrite.Ref) (string, bool) {
		target, isFrame := targets[ref.Span]
		return target, isFrame
	})
}

// unmatchedFrames returns the links to frames that were not saved under that URL, and the saved frames that no link names.
func unmatchedFrames(doc *rewrite.Document, saved []*webarchive.Archive) (refs []*rewrite.Ref, frames []*webarchive.Archive) {
	savedURLs := map[string]bool{}
	for _, frame := range saved {
		savedURLs[locationOf(frame.Main)] = true
	}
	linkedURLs := map[string]bool{}
	for i := range doc.Refs {
		ref := &doc.Refs[i]
		url, _ := uri.CutFragment(ref.URL)
		if ref.Attribute != "src" || ref.Element != "iframe" && ref.Element != "frame" || !isFetched(url) {
			continue
		}
		linkedURLs[url] = true
		if !savedURLs[url] {
			refs = append(refs, ref)
		}
	}
	for _, frame := range saved {
		if url := locationOf(frame.Main); isFetched(url) && !linkedURLs[url] {
			frames = append(frames, frame)
		}
	}
	return refs, frames
}

func isFetched(url string) bool { return uri.IsWebOrFileScheme(uri.Scheme(url)) }
