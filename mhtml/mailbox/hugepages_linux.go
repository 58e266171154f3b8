package mailbox

import "golang.org/x/sys/unix"

// adviseHugePages asks for huge pages. Faulting in small ones doubles the time to rewrite a 100 MB message.
func adviseHugePages(buffer []byte) {
	_ = unix.Madvise(buffer, unix.MADV_HUGEPAGE) // It is only advice.
}
