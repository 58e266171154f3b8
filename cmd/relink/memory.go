package main

import "os"

// heapFloor is never touched, so it takes no memory. It raises the size at which
// the collector starts, which would otherwise run every few messages. A higher
// GOGC would do the same, but also multiply the peak for a large message.
var heapFloor []byte

func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		heapFloor = make([]byte, 8<<20)
	}
}
