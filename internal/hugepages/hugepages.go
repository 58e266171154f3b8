// Package hugepages asks Linux for large pages of memory. Each small one costs a
// fault when it is first touched, which takes longer than rewriting what it holds.
package hugepages

import "runtime"

// Make returns new memory, in huge pages if the system has them.
func Make(size int) []byte {
	memory := make([]byte, size)
	advise(memory)
	return memory
}

// Reserve gives the heap a stretch of huge pages to grow into, by allocating and freeing one.
func Reserve(size int) {
	if !available {
		return
	}
	Make(size)
	runtime.GC()
}
