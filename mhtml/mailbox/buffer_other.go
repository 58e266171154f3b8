//go:build !linux

package mailbox

func allocateLarge(size int) []byte { return make([]byte, size) }
