package outline

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// wordList rebuilds the lists of Word and Outlook. They write an item as a paragraph
// whose style names its level, and which begins with the bullet or number as text.
type wordList struct {
	paragraph int          // the index among the open elements of the item being read
	level     int          // of that item, from 1
	items     []*Container // the last item of each level
	end       int          // the number of lines when the last item began
}

func (r *Reader) startWordList(e *element, s *style) {
	switch {
	case s.wordLevel > 0 && e.role == paragraphRole:
		r.wordList.paragraph = len(r.open)
		r.wordList.level = s.wordLevel
	case s.wordMarker && e.role == inlineRole && !r.started:
		e.role = wordMarkerRole
	}
}

// endWordMarker turns the paragraph into an item, if the text so far is a marker that a list can have.
func (r *Reader) endWordMarker() {
	w := &r.wordList
	item, ok := itemFor(string(r.text))
	if !ok || !r.started || w.paragraph == 0 || w.paragraph >= len(r.open) || r.open[w.paragraph].role != paragraphRole {
		return
	}
	if len(r.lines) > w.end+1 {
		w.items = nil // Other text has come between.
	}
	w.items = w.items[:min(len(w.items), w.level-1)]
	parent := r.open[w.paragraph].in
	if len(w.items) > 0 {
		parent = w.items[len(w.items)-1]
	}
	item = item.Within(parent)
	w.items = append(w.items, item)
	for i := w.paragraph; i < len(r.open); i++ {
		r.open[i].in = item
	}
	w.paragraph = 0
	w.end = len(r.lines)
	r.clear()
}

func itemFor(marker string) (*Container, bool) {
	if digits := strings.TrimRight(marker, ".)"); digits != marker {
		n, err := strconv.ParseUint(digits, 10, 16)
		return &Container{Ordered: true, Number: int(n)}, err == nil
	}
	// Bullets are characters of the fonts Symbol and Wingdings, or an "o".
	r, size := utf8.DecodeRuneInString(marker)
	return &Container{}, size == len(marker) && !unicode.IsDigit(r)
}
