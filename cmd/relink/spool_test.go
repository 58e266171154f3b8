package main

import (
	"strings"
	"testing"
)

func TestSpoolKeepsOrderAcrossBlocks(t *testing.T) {
	var s spool
	var want, got strings.Builder
	for i, size := range []int{10, spoolBlockSize - 10, 1, 3 * spoolBlockSize, 0, 5} {
		text := strings.Repeat(string(rune('a'+i)), size)
		s.add(text)
		want.WriteString(text)
	}
	n, err := s.WriteTo(&got)
	if err != nil || n != s.size || got.String() != want.String() {
		t.Errorf("wrote %d of %d bytes, or the wrong ones (%v)", n, s.size, err)
	}
}
