package mailbox

import "golang.org/x/sys/unix"

// allocateLarge asks for huge pages. Faulting in small ones takes longer than reading the file.
func allocateLarge(size int) []byte {
	buffer := make([]byte, size)
	_ = unix.Madvise(buffer, unix.MADV_HUGEPAGE) // It is only advice.
	return buffer
}
