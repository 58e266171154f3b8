package main

import (
	"os"
	"runtime/debug"
)

// tuneCollector is a placeholder.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(100)
	}
}
