package mailbox

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// Shard is one of Count disjoint shares of an input, counted from 0. The zero Shard is the whole input.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N".
func ParseShard(s string) (Shard, error) {
	first, second, _ := strings.Cut(s, "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return Shard{}, fmt.Errorf("shard %q is not I/N with I from 0 to N-1", s)
	}
	return Shard{index, count}, nil
}

// Has reports whether the message with a key is in the shard. The hash is the same on every machine.
func (s Shard) Has(key string) bool {
	return s.Count <= 1 || xxh3.HashString(key)%uint64(s.Count) == uint64(s.Index)
}

// hasNumber is [Shard.Has] for a position in an mbox.
func (s Shard) hasNumber(number int64) bool {
	return s.Count <= 1 || s.Has(strconv.FormatInt(number, 10))
}
