// Package scratch lets a program that reads many messages lend each one memory
// for its decoded parts, which spares most of the allocation.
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
	end := m.used.Add(int64(size))
	if end > int64(len(m.buffer)) {
		return nil
	}
	return m.buffer[end-int64(size) : end : end]
}
