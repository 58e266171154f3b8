package markup

import "sort"

// Offsets leads from positions in decoded text back to the raw text.
// The zero value stands for text in which nothing was decoded.
type Offsets struct{ changes []change }

// change is the place, in both texts, just after raw bytes that were replaced or dropped.
type change struct {
	decoded, raw int
	dropped      bool
}

// Replaced records that the raw bytes before an offset became the text before another.
func (o *Offsets) Replaced(decoded, raw int) {
	o.changes = append(o.changes, change{decoded: decoded, raw: raw})
}

// Dropped records that the raw bytes before an offset left no text.
func (o *Offsets) Dropped(decoded, raw int) {
	o.changes = append(o.changes, change{decoded: decoded, raw: raw, dropped: true})
}

// Start returns the raw offset at which a span of decoded text starts: after anything dropped there.
func (o *Offsets) Start(decoded int) int {
	if len(o.changes) == 0 {
		return decoded
	}
	passed := sort.Search(len(o.changes), func(i int) bool { return o.changes[i].decoded > decoded })
	return o.after(passed, decoded)
}

// End returns the raw offset at which a span of decoded text ends: before anything dropped there.
func (o *Offsets) End(decoded int) int {
	if len(o.changes) == 0 {
		return decoded
	}
	passed := sort.Search(len(o.changes), func(i int) bool {
		c := o.changes[i]
		return c.decoded > decoded || c.decoded == decoded && c.dropped
	})
	return o.after(passed, decoded)
}

// after returns the raw offset of a decoded one that lies after the given number of changes.
func (o *Offsets) after(passed, decoded int) int {
	if passed == 0 {
		return decoded
	}
	last := o.changes[passed-1]
	return last.raw + decoded - last.decoded
}
