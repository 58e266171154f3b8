package inertname

import (
	"io"
	"strings"
	"testing"
)

type text string

func (t text) Open() (io.ReadSeeker, error) { return strings.NewReader(string(t)), nil }

func TestExact(t *testing.T) {
	for _, c := range []struct {
		extension, head string
		keepsName       bool
	}{
		{".PDF", "%PDF", true},
		{".txt", "<html>", true},
		{".docx", "PK", true},
		{".xls", "\xff\xfe \x00<\x00", false},
		{".dwg", "\xef\xbb\xbf<?xml", false},
		{".xsd", "x", false},
		{".shtml", "x", false},
		{".eml", "From: a", false},
		{"", "x", false},
	} {
		want := "a" + c.extension
		if !c.keepsName {
			want += ".bin"
		}
		stem, extension := Exact("a", c.extension, text(c.head))
		if stem+extension != want {
			t.Errorf("%q with %q: got %s%s", c.extension, c.head, stem, extension)
		}
	}
}
