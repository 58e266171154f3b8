package search

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
)

// segment holds the words of some messages. Adding a word is the inner loop of a whole site, so it has
// its own hash table: that touches one place in memory where a map of lists touches four, and has no pointers.
type segment struct {
	slots  []slot // its length is a power of two
	text   []byte // all words, one after another
	words  []word
	uses   []use // in the order of the messages
	memory int
}

// slot stands for a word by its hash, or is empty. The seed is random, so no sender can make two words collide.
type slot struct {
	hash        uint64
	word        int32
	lastMessage int32
}

var seed = maphash.MakeSeed()

// word is a span of the segment's text.
type word struct{ start, end int32 }

// use says that a message holds a word.
type use struct{ word, message int32 }

// The memory that each takes until the segment is written, in bytes.
const (
	wordMemory = 80
	useMemory  = 12
)

func newSegment() *segment { return &segment{slots: make([]slot, 1024)} }

// batchSize is how many words are added at once.
const batchSize = 64

// addBatch adds at most batchSize words. The table outgrows the processor's cache, so each word's
// slot is first read in a loop that does nothing else, where the waits for memory overlap.
func (s *segment) addBatch(message int32, words [][]byte) {
	var hashes [batchSize]uint64
	for i, text := range words {
		hashes[i] = max(maphash.Bytes(seed, text), 1)
	}
	var slots [batchSize]slot
	mask := uint64(len(s.slots) - 1)
	for i := range words {
		slots[i] = s.slots[hashes[i]&mask]
	}
	for i, text := range words {
		isRepeated := slots[i].hash == hashes[i] && slots[i].lastMessage == message
		if !isRepeated {
			s.add(message, text, hashes[i])
		}
	}
}

func (s *segment) add(message int32, text []byte, hash uint64) {
	found := s.slotFor(hash)
	if found.hash == 0 {
		*found = slot{hash: hash, word: int32(len(s.words)), lastMessage: -1}
		s.words = append(s.words, word{start: int32(len(s.text)), end: int32(len(s.text) + len(text))})
		s.text = append(s.text, text...)
		s.memory += wordMemory + len(text)
	}
	if found.lastMessage != message {
		found.lastMessage = message
		if len(s.uses) == cap(s.uses) {
			s.uses = slices.Grow(s.uses, len(s.uses)) // Append would grow by only a quarter.
		}
		s.uses = append(s.uses, use{word: found.word, message: message})
		s.memory += useMemory
	}
	if 2*len(s.words) > len(s.slots) {
		s.grow()
	}
}

// slotFor returns the slot with a hash, or the empty one where it belongs.
func (s *segment) slotFor(hash uint64) *slot {
	mask := uint64(len(s.slots) - 1)
	for i := hash; ; i++ {
		found := &s.slots[i&mask]
		if found.hash == hash || found.hash == 0 {
			return found
		}
	}
}

func (s *segment) grow() {
	old := s.slots
	s.slots = make([]slot, 2*len(old))
	for _, moved := range old {
		if moved.hash != 0 {
			*s.slotFor(moved.hash) = moved
		}
	}
}

func (s *segment) textOf(number int32) []byte {
	return s.text[s.words[number].start:s.words[number].end]
}

// sorted yields the words in order, each with its messages.
func (s *segment) sorted(yield func([]byte, []int32) bool) {
	messages, starts := s.messagesByWord()
	for _, key := range s.sortedKeys() {
		if !yield(s.textOf(key.word), messages[starts[key.word]:starts[key.word+1]]) {
			return
		}
	}
}

// messagesByWord is a counting sort of the uses. A word's messages end where those of the next one start.
func (s *segment) messagesByWord() (messages, starts []int32) {
	starts = make([]int32, len(s.words)+1)
	for _, u := range s.uses {
		starts[u.word]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	messages = make([]int32, len(s.uses))
	for _, u := range slices.Backward(s.uses) {
		starts[u.word]--
		messages[starts[u.word]] = u.message
	}
	return messages, starts
}

// sortKey has a word's first bytes as a number, which settles most comparisons.
type sortKey struct {
	head uint64
	word int32
}

func (s *segment) sortedKeys() []sortKey {
	keys := make([]sortKey, len(s.words))
	for i := range keys {
		var head [8]byte
		copy(head[:], s.textOf(int32(i)))
		keys[i] = sortKey{head: binary.BigEndian.Uint64(head[:]), word: int32(i)}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return bytes.Compare(s.textOf(a.word), s.textOf(b.word))
	})
	return keys
}
