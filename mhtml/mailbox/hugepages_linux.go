package mailbox

import "golang.org/x/sys/unix"

// adviseHugePages asks for huge pages. Faulting in small ones takes longer than reading the file.
func adviseHugePages(buffer []byte) {
	_ = unix.Madvise(buffer, unix.MADV_HUGEPAGE) // It is only advice.
}
