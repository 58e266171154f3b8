package sanitize

import (
	"bytes"

	"github.com/relink/relink/rewrite"
)

// FoldStart is the markup that begins folded text. "</details>" ends it.
const FoldStart = `<details data-relink-fold=""><summary style="margin:8px 0;font:13px/1.6 system-ui,sans-serif;cursor:pointer">Quoted text</summary>`

// foldElement is not the allowlist's <details>, so no end tag of the input closes it by name.
var foldElement = &allowedElement{"details", blockElement}

// fold opens or closes a fold before a start tag or a text.
func (w *htmlWriter) fold(t *rewrite.Token, text []byte) {
	if len(w.folds) == 0 || w.control != "" {
		return
	}
	w.endFold(t)
	if len(w.folds) == 0 || t.Start < w.folds[0].Start || w.inFold() || w.betweenCells() {
		return
	}
	if t.Kind == rewrite.TextToken && len(bytes.TrimSpace(text)) == 0 {
		return
	}
	w.open(foldElement)
	w.foldDepth = len(w.blocks)
	w.out = append(w.out, FoldStart...)
}

// endFold closes the fold if a token lies past its span.
func (w *htmlWriter) endFold(t *rewrite.Token) {
	for len(w.folds) > 0 && t.Start >= w.folds[0].End {
		if w.inFold() {
			w.closeFrom(w.foldDepth - 1)
		}
		w.folds = w.folds[1:]
	}
}

// inFold reports whether the fold is open. The end of a block around it closes it early.
func (w *htmlWriter) inFold() bool {
	return w.foldDepth > 0 && w.foldDepth <= len(w.blocks) && w.blocks[w.foldDepth-1].allowedElement == foldElement
}
