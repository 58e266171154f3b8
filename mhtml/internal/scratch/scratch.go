// Package scratch lets a program that reads many messages lend each one memory
// for its decoded parts and its page, which spares most of the allocation.
package scratch

import "sync/atomic"

// Memory is embedded in mhtml.Message.
type Memory struct {
	buffer []byte
	used   atomic.Int64
}

// Borrower is a *mhtml.Message.
type Borrower interface{ memory() *Memory }

func (m *Memory) memory() *Memory { return m }

// Lend gives a message a buffer, right after it is parsed. Like its input, the
// buffer must not be touched while the message, or anything made from it, is in use.
func Lend(to Borrower, buffer []byte) { to.memory().buffer = buffer }

// Take returns a piece of what was lent, or nil if there is not enough.
func Take(from Borrower, size int) []byte {
	m := from.memory()
	for {
		start := m.used.Load()
		end := start + int64(size)
		if end > int64(len(m.buffer)) {
			return nil
		}
		if m.used.CompareAndSwap(start, end) {
			return m.buffer[start:end:end]
		}
	}
}

// Buffer returns an empty slice with room for a size, from what was lent if that is enough.
func Buffer(from Borrower, size int) []byte {
	lent := Take(from, size)
	if lent == nil {
		return make([]byte, 0, size)
	}
	return lent[:0]
}
