package sanitize

import (
	"bytes"
	"sync"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/internal/markup"
)

// Seven in ten tags of a mail repeat an earlier one byte for byte. This file
// remembers what became of each, so that a run of text and such tags is written
// without being read as tokens. Whatever is not remembered is left to the scanner.

// seenTag is a tag that holds no reference, and whose only effect is on the tree.
type seenTag struct {
	source  []byte
	written []byte // of a start tag
	element *allowedElement
}

// seenTags holds, for each hash, the last tag that had it.
type seenTags struct {
	byHash [1 << seenTagBits]seenTag
	used   []*seenTag
}

const seenTagBits = 8

var spareSeenTags = sync.Pool{New: func() any { return new(seenTags) }}

func (s *seenTags) release() {
	for _, tag := range s.used {
		*tag = seenTag{}
	}
	s.used = s.used[:0]
	spareSeenTags.Put(s)
}

// placeFor takes text that begins with a tag of a length, and is at least a word long.
func (s *seenTags) placeFor(text []byte, length int) *seenTag {
	key := ascii.WordAt(text, 0)
	if length <= ascii.WordSize {
		key = key.Prefix(length)
	} else {
		key += ascii.WordAt(text, length-ascii.WordSize)<<1 + ascii.Word(length)
	}
	return &s.byHash[markup.Hash(key, seenTagBits)]
}

// remember notes a tag that has just been dealt with.
func (w *htmlWriter) remember(t *rewrite.Token, e *allowedElement, written []byte) {
	text := t.Document.Text[t.Start:]
	isTablePart := e.nesting >= tableElement
	if len(t.Refs) > 0 || len(text) < ascii.WordSize || !isTablePart && !t.CanSkip() {
		return
	}
	place := w.seen.placeFor(text, t.End-t.Start)
	if place.source == nil {
		w.seen.used = append(w.seen.used, place)
	}
	*place = seenTag{source: t.Raw(), written: written, element: e}
}

// needsEveryToken reports whether anything but the tree is following the document.
func (w *htmlWriter) needsEveryToken() bool {
	isInSVG := w.svg != nil && len(w.svg.open) > 0
	return !w.visibility.showsSomething || len(w.folds) > 0 || w.control != "" || w.sheet.text != nil || w.nearTemplate || isInSVG
}

// writeRepeats writes the run that text begins with, and returns its length.
func (w *htmlWriter) writeRepeats(text []byte) int {
	if w.needsEveryToken() {
		return 0
	}
	for at := 0; ; {
		start := indexOfNear(text, at, '<')
		if start > at {
			w.out = appendMarkupText(w.out, text[at:start])
		}
		at = indexOfNear(text, start, '>') + len(">")
		if at > len(text) || start+ascii.WordSize > len(text) {
			return start
		}
		tag := w.seen.placeFor(text[start:], at-start)
		switch {
		case !bytes.Equal(tag.source, text[start:at]):
			return start
		case text[start+1] == '/':
			w.close(tag.element)
		case w.open(tag.element):
			w.out = append(w.out, tag.written...)
		}
	}
}
