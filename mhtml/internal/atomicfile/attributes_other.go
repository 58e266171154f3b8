//go:build !linux && !darwin

package atomicfile

// HasAccessList reports whether more than its mode decides who can read a file.
func HasAccessList(string) bool { return false }

func readAttributes(string) (map[string][]byte, error) { return nil, nil }

func writeAttributes(string, map[string][]byte) error { return nil }
