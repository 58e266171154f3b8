package ascii

// Valid reports whether all of text is ASCII.
func Valid[Text string | []byte](text Text) bool { return PrefixLength(text) == len(text) }

// PrefixLength measures the ASCII that text begins with.
func PrefixLength[Text string | []byte](text Text) int {
	const step = 4 * WordSize
	rest := text
	for len(rest) >= step && (wordIn(rest, 0)|wordIn(rest, 8)|wordIn(rest, 16)|wordIn(rest, 24))&Repeat(highBit) == 0 {
		rest = rest[step:]
	}
	for len(rest) >= WordSize && wordIn(rest, 0)&Repeat(highBit) == 0 {
		rest = rest[WordSize:]
	}
	for len(rest) > 0 && rest[0] < highBit {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

// ValidPrint reports whether all of text is printable ASCII, from the space to the tilde.
func ValidPrint[Text string | []byte](text Text) bool {
	for ; len(text) >= 2*WordSize; text = text[2*WordSize:] {
		if wordIn(text, 0).unprintable()|wordIn(text, WordSize).unprintable() != 0 {
			return false
		}
	}
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// unprintable is not zero if a byte is below the space, and so borrows, or above the tilde, and so carries.
func (w Word) unprintable() Marks {
	return Marks(((w - Repeat(' ')) | (w + Repeat(1))) & Repeat(highBit))
}
