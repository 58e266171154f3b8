package ascii

import (
	"encoding/binary"
	"math/bits"
)

// Word is eight bytes of text, the first in its lowest bits. Testing all eight
// at once pays where runs are too short for [bytes.IndexByte].
type Word uint64

// WordSize is the number of bytes in a [Word].
const WordSize = 8

// Marks has one bit set in each byte of a [Word] that passed a test.
type Marks uint64

const (
	everyByte = 0x0101010101010101
	letterBit = 0x40 // Every letter has it, and no digit, space or markup delimiter does.
	highBit   = 0x80
)

// WordAt returns the word at an offset, which at least [WordSize] bytes must follow.
func WordAt(text []byte, i int) Word { return Word(binary.LittleEndian.Uint64(text[i : i+WordSize])) }

// wordIn is [WordAt] for any text. The conversion copies nothing.
func wordIn[Text string | []byte](text Text, i int) Word {
	return WordAt([]byte(text[i:i+WordSize]), 0)
}

// Repeat returns the word whose bytes are all c.
func Repeat(c byte) Word { return everyByte * Word(c) }

// Zeros marks the first byte that is zero, and perhaps bytes after it. It is quicker than [Word.Equal].
func (w Word) Zeros() Marks { return Marks((w - everyByte) &^ w & (everyByte * highBit)) }

// Equal marks the bytes that are c.
func (w Word) Equal(c byte) Marks {
	const lowBits = everyByte * (highBit - 1)
	difference := w ^ Repeat(c)
	differs := (difference&lowBits + lowBits) | difference // No sum carries into the next byte.
	return Marks(^differs & (everyByte * highBit))
}

// BelowLetters marks the bytes below "@", and some that are not ASCII. It marks no letter.
func (w Word) BelowLetters() Marks { return Marks(^w & (everyByte * letterBit)) }

// Lower returns the word with its letters in lower case. It keeps the bytes below "@", and can change others.
func (w Word) Lower() Word { return w | w&(everyByte*letterBit)>>1 }

// Prefix returns the word with all but its first bytes set to zero.
func (w Word) Prefix(length int) Word { return w &^ (^Word(0) << (8 * uint(length))) }

// First returns the index of the first marked byte, or [WordSize].
func (m Marks) First() int { return bits.TrailingZeros64(uint64(m)) / 8 }

// ContainsPair reports whether one byte stands right before another. Package strings
// would stop at each first byte, which is slow where that is common.
func ContainsPair(text string, first, second byte) bool {
	i := 0
	for ; i+WordSize < len(text); i += WordSize - 1 {
		word := wordIn(text, i)
		if word.Equal(first)<<8&word.Equal(second) != 0 {
			return true
		}
	}
	for ; i+1 < len(text); i++ {
		if text[i] == first && text[i+1] == second {
			return true
		}
	}
	return false
}
