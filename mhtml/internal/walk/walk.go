// Package walk follows links from document to document. It visits each one
// once, ends cycles where they close, and bounds the depth and the output.
package walk

import "github.com/relink/relink/rewrite"

// Walk remembers the documents that it has met, by a key such as their part,
// with the result of each visit.
type Walk[Key comparable, Result any] struct {
	*Account
	met   map[Key]outcome[Result]
	queue []queued
}

type outcome[Result any] struct {
	result Result
	done   bool
}

type queued struct {
	depth int
	visit func() error
}

// New returns a walk that has met nothing.
func New[Key comparable, Result any](account *Account) *Walk[Key, Result] {
	return &Walk[Key, Result]{Account: account, met: map[Key]outcome[Result]{}}
}

// Follow visits a loaded document at once, for a caller that puts the result
// into the current one. A later call with the key gets the same result. It
// reports false where a cycle closes, and for a key that was queued or skipped.
func (w *Walk[Key, Result]) Follow(key Key, visit func() (Result, error)) (result Result, ok bool, err error) {
	if earlier, met := w.met[key]; met {
		return earlier.result, earlier.done, nil
	}
	w.Skip(key)
	err = w.Nested(func() error {
		result, err = visit()
		return err
	})
	if err != nil {
		return result, false, err
	}
	w.met[key] = outcome[Result]{result: result, done: true}
	return result, true, nil
}

// Queue leaves a document for [Walk.Finish] to visit, unless it has been met.
// A load lies one level below the current document. Any other link starts a page of its own.
func (w *Walk[Key, Result]) Queue(key Key, role rewrite.Role, visit func() error) {
	if w.Met(key) {
		return
	}
	w.Skip(key)
	depth := 0
	if role == rewrite.Load {
		depth = w.depth + 1
	}
	w.queue = append(w.queue, queued{depth, visit})
}

// Finish visits the queued documents in order, and those that they queue in turn.
func (w *Walk[Key, Result]) Finish() error {
	for len(w.queue) > 0 {
		next := w.queue[0]
		w.queue = w.queue[1:]
		if err := w.atDepth(next.depth, next.visit); err != nil {
			return err
		}
	}
	return nil
}

// Skip marks a key as met, so that it is never visited.
func (w *Walk[Key, Result]) Skip(key Key) {
	if !w.Met(key) {
		w.met[key] = outcome[Result]{}
	}
}

// Met reports whether a key has been followed, queued or skipped.
func (w *Walk[Key, Result]) Met(key Key) bool {
	_, met := w.met[key]
	return met
}
