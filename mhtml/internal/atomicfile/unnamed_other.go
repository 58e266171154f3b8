//go:build !linux

package atomicfile

import "io/fs"

func openUnnamed(string, fs.FileMode) (draft, bool) { return nil, false }
