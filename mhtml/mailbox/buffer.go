package mailbox

import (
	"math/bits"
	"sync"
)

// pooledBits bounds the buffers that are reused, by the bits of their size.
const pooledBits = 24

var bufferPools [pooledBits + 1]sync.Pool

func sizeClass(size int) int { return bits.Len(uint(max(size, 16<<10) - 1)) }

func getBuffer(size int) []byte {
	class := sizeClass(size)
	if class > pooledBits {
		return allocateLarge(size)
	}
	for larger := class; larger <= min(class+2, pooledBits); larger++ { // Reusing a larger one beats faulting in a new one.
		if buffer, ok := bufferPools[larger].Get().(*[]byte); ok {
			return (*buffer)[:size]
		}
	}
	return make([]byte, size, 1<<class)
}

func putBuffer(buffer []byte) {
	if class := sizeClass(cap(buffer)); class <= pooledBits && cap(buffer) == 1<<class {
		bufferPools[class].Put(&buffer)
	}
}
