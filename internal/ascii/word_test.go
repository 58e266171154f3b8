package ascii_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/relink/relink/internal/ascii"
)

// nearMisses differ from "/" and "." in one bit, or borrow from them in a subtraction.
var nearMisses = rapid.SampledFrom([]byte("/.\xaf\xae\x00\x01\x80\xff0aZ@"))

func TestWordAgreesWithBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(nearMisses, ascii.WordSize, ascii.WordSize).Draw(t, "text")
		c := nearMisses.Draw(t, "c")
		word := ascii.WordAt(text, 0)
		if got, want := word.Equal(c).First(), ascii.IndexFrom(text, 0, c); got != want {
			t.Errorf("%q is at %d, want %d", c, got, want)
		}
		if got, want := word.Zeros().First(), ascii.IndexFrom(text, 0, 0); got != want {
			t.Errorf("zero is at %d, want %d", got, want)
		}
		if first := word.BelowLetters().First(); slices.ContainsFunc(text[:first], func(c byte) bool { return c < '@' }) {
			t.Errorf("the first byte below the letters is not at %d", first)
		}
		length := rapid.IntRange(0, ascii.WordSize).Draw(t, "length")
		padded := append(bytes.Clone(text[:length]), make([]byte, ascii.WordSize)...)
		if word.Prefix(length) != ascii.WordAt(padded, 0) {
			t.Errorf("the prefix is %#x", word.Prefix(length))
		}
	})
}

func TestWordLower(t *testing.T) {
	if ascii.WordAt([]byte("AzZa1-:\x11"), 0).Lower() != ascii.WordAt([]byte("azza1-:\x11"), 0) {
		t.Error("Lower must change the letters, and no byte below them")
	}
}

func TestContainsPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOfN(nearMisses, 0, 40).Draw(t, "text"))
		if ascii.ContainsPair(text, '/', '.') != strings.Contains(text, "/.") {
			t.Errorf("wrong for %q", text)
		}
	})
}

func TestValid(t *testing.T) {
	for length := 1; length < 80; length++ {
		for place := range length {
			for c := range 256 {
				text := bytes.Repeat([]byte(" ~"), length)[:length]
				text[place] = byte(c)
				wantPrefix := length
				if c >= 0x80 {
					wantPrefix = place
				}
				isPrintable := ' ' <= c && c <= '~'
				if ascii.PrefixLength(text) != wantPrefix || ascii.Valid(string(text)) != (c < 0x80) || ascii.ValidPrint(text) != isPrintable {
					t.Fatalf("wrong for %q", text)
				}
			}
		}
	}
}
