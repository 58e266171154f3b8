package mailbox

import (
	"math/bits"
	"sync"
)

// pooledBits bounds the buffers that are reused, by the bits of their size.
const pooledBits = 24

var bufferPools [pooledBits + 1]sync.Pool

// sizeClass goes by fours, so that few buffers serve. The pages that a message does not reach cost nothing.
func sizeClass(size int) int { return (bits.Len(uint(max(size, 16<<10)-1)) + 1) &^ 1 }

func getBuffer(size int) []byte {
	class := sizeClass(size)
	if class > pooledBits {
		return allocate(size, size)
	}
	if buffer, ok := bufferPools[class].Get().(*[]byte); ok {
		return (*buffer)[:size]
	}
	return allocate(size, 1<<class)
}

func putBuffer(buffer []byte) {
	if class := sizeClass(cap(buffer)); class <= pooledBits && cap(buffer) == 1<<class {
		bufferPools[class].Put(&buffer)
	}
}
