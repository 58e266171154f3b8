package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/relink/relink/internal/hugepages"
)

// heapFloor returns memory that is never touched, and so costs nothing. Kept
// alive, it raises the size at which the collector starts, which would otherwise
// run every few messages. A higher GOGC would also multiply the peak for a large message.
func heapFloor() []byte {
	if isCollectorTuned() {
		return nil
	}
	postponeFirstCollection()
	return make([]byte, 8<<20)
}

// postponeFirstCollection moves the first collection from a heap of 4 MB to one of 16 MB.
// The floor itself would otherwise start it, which takes a sixth of the time for one small message.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(400)
	garbage := new([64]byte) // Its cleanup runs after the first collection.
	runtime.AddCleanup(garbage, func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// prepareHeapForBatch returns a further floor, and reserves huge pages. Those save a tenth
// of the time for a folder of archives, but would slow down a run on one small message.
func prepareHeapForBatch() (floor []byte) {
	if isCollectorTuned() {
		return nil
	}
	floor = make([]byte, 16<<20)
	hugepages.Reserve(64 << 20)
	return floor
}

// isCollectorTuned reports whether the user has taken charge of the heap.
func isCollectorTuned() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }
