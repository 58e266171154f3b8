//go:build !linux

package mailbox

func allocate(size, capacity int) []byte { return make([]byte, size, capacity) }
