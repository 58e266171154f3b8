package hugepages

import "golang.org/x/sys/unix"

const available = true

func advise(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // It is only advice.
}
