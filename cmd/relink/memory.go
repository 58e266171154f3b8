package main

import "os"

// heapFloor returns memory that is never touched, and so costs nothing. Kept
// alive, it raises the size at which the collector starts, which would otherwise
// run every few messages. A higher GOGC would also multiply the peak for a large message.
// It saves `render` about 7% of its time on a folder of mail.
func heapFloor() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, 8<<20)
}
