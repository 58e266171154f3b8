package mailbox

import "golang.org/x/sys/unix"

// allocate asks for huge pages for a large buffer. Faulting in small ones takes longer than reading the file.
func allocate(size, capacity int) []byte {
	buffer := make([]byte, size, capacity)
	if capacity >= 4<<20 {
		_ = unix.Madvise(buffer[:capacity], unix.MADV_HUGEPAGE) // It is only advice.
	}
	return buffer
}
