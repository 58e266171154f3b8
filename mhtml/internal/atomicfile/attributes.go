//go:build linux || darwin

package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// accessList is the attribute in which Linux keeps a file's access control list.
const accessList = "system.posix_acl_access"

// HasAccessList reports whether more than its mode decides who can read a file.
func HasAccessList(path string) bool {
	size, err := unix.Getxattr(path, accessList, nil)
	return err == nil && size > 0
}

func readAttributes(path string) (map[string][]byte, error) {
	names, err := sized(func(buffer []byte) (int, error) { return unix.Listxattr(path, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	attributes := map[string][]byte{}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name == "" || describesContent(name) {
			continue
		}
		attributes[name], err = sized(func(buffer []byte) (int, error) { return unix.Getxattr(path, name, buffer) })
		if err != nil {
			return nil, err
		}
	}
	return attributes, nil
}

// describesContent reports whether an attribute would be wrong on a file with other content.
func describesContent(name string) bool {
	return name == "security.ima" || name == "security.evm" || name == "com.apple.decmpfs"
}

// sized runs a call that, given no buffer, returns the size that it needs.
func sized(call func(buffer []byte) (int, error)) ([]byte, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	size, err = call(buffer)
	if err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

func writeAttributes(path string, wanted map[string][]byte) error {
	current, err := readAttributes(path)
	if err != nil {
		return err
	}
	// A new file inherits its folder's default list, which the old one may not have had.
	if current[accessList] != nil && wanted[accessList] == nil {
		if err := unix.Removexattr(path, accessList); err != nil {
			return err
		}
	}
	for name, value := range wanted {
		if old, ok := current[name]; ok && bytes.Equal(old, value) {
			continue // Setting even the same security label can be forbidden.
		}
		if err := unix.Setxattr(path, name, value, 0); err != nil {
			return fmt.Errorf("keep the attribute %s: %w", name, err)
		}
	}
	return nil
}
