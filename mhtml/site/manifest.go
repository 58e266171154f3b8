package site

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// manifest holds the CRC-32 of each file that a [Writer] has written, by its name.
// It is how the next one tells those files from the user's own.
type manifest map[string]uint32

const (
	manifestFile    = "relink-files.txt"
	manifestHeading = "# The files that relink wrote, each after its CRC-32. A rerun removes those that it no longer makes.\n"
)

// readManifest returns an empty manifest for a folder that has none. It skips the lines that it cannot read.
func readManifest(folder fs.FS) (manifest, error) {
	text, err := fs.ReadFile(folder, manifestFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	m := manifest{}
	for line := range strings.Lines(string(text)) {
		digits, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		checksum, err := strconv.ParseUint(digits, 16, 32)
		if err == nil && fs.ValidPath(name) {
			m[name] = uint32(checksum)
		}
	}
	return m, nil
}

func (m manifest) names() []string { return slices.Sorted(maps.Keys(m)) }

func (m manifest) WriteTo(w io.Writer) (int64, error) {
	text := []byte(manifestHeading)
	for _, name := range m.names() {
		text = fmt.Appendf(text, "%08x %s\n", m[name], name)
	}
	written, err := w.Write(text)
	return int64(written), err
}

// checksummed is content that learns its checksum as it is written.
type checksummed struct {
	content  io.WriterTo
	checksum uint32
}

func (c *checksummed) WriteTo(w io.Writer) (int64, error) {
	hash := crc32.NewIEEE()
	written, err := c.content.WriteTo(io.MultiWriter(w, hash))
	c.checksum = hash.Sum32()
	return written, err
}

// isAsWritten reports whether a name still leads to an ordinary file with the content that the manifest knows.
func (m manifest) isAsWritten(folder fs.FS, name string) (bool, error) {
	info, err := fs.Lstat(folder, name)
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	file, err := folder.Open(name)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	hash := crc32.NewIEEE()
	_, err = io.Copy(hash, file)
	return hash.Sum32() == m[name], err
}
