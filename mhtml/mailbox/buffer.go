package mailbox

import (
	"math/bits"
	"sync"

	"github.com/relink/relink/internal/hugepages"
)

// Buffers between these sizes are reused. Each has a power of two as its capacity.
const (
	minPooledSize = 1 << 12
	maxPooledSize = 1 << maxSizeClass
	maxSizeClass  = 24
)

var bufferPools [maxSizeClass + 1]sync.Pool

// sizeClass returns the exponent of the smallest pooled capacity that holds size bytes.
func sizeClass(size int) int { return bits.Len(uint(max(size, minPooledSize) - 1)) }

func getBuffer(size int) []byte {
	if size > maxPooledSize {
		return hugepages.Make(size)
	}
	// Reusing a somewhat larger buffer is cheaper than touching new memory.
	class := sizeClass(size)
	for larger := class; larger <= min(class+2, maxSizeClass); larger++ {
		if buffer, ok := bufferPools[larger].Get().(*[]byte); ok {
			return (*buffer)[:size]
		}
	}
	return make([]byte, size, 1<<class)
}

func putBuffer(buffer []byte) {
	class := sizeClass(cap(buffer))
	if class <= maxSizeClass && cap(buffer) == 1<<class {
		pooled := buffer // Only this copy moves to the heap, so the other paths allocate nothing.
		bufferPools[class].Put(&pooled)
	}
}
