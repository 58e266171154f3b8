//go:build !unix

package atomicfile

import "os"

func (*Access) setOwner(*os.File) error { return nil }
