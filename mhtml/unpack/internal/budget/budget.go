// Package budget counts what unpacking makes against a message's limits, before it is made.
package budget

import (
	"bytes"
	"io"
	"math"

	"github.com/relink/relink/mhtml"
)

// Budget is the account of one file or message, with all the containers in it.
type Budget struct {
	limits mhtml.Options
	input  int64
	spent  int64
	parts  int
	depth  int
}

// New returns a budget with nothing spent. The options must have their defaults filled in.
func New(limits mhtml.Options) *Budget {
	return &Budget{limits: limits}
}

// Room returns the largest size that [Budget.Spend] would accept.
func (b *Budget) Room() int64 {
	return min(b.limits.MaxSize, b.limits.MaxOutput-b.spent)
}

// CheckSize fails if a message of a size would be past the limit.
func (b *Budget) CheckSize(size int64) error {
	if size > b.limits.MaxSize {
		return &mhtml.LimitError{Limit: mhtml.SizeLimit, Max: b.limits.MaxSize}
	}
	return nil
}

// Check fails if [Budget.Spend] would.
func (b *Budget) Check(size int64) error {
	if err := b.CheckSize(size); err != nil {
		return err
	}
	if size > b.limits.MaxOutput-b.spent {
		return &mhtml.LimitError{Limit: mhtml.OutputLimit, Max: b.limits.MaxOutput}
	}
	return nil
}

// Spend counts one piece of content. Each piece must fit in a message, and all together in the output.
func (b *Budget) Spend(size int64) error {
	if err := b.Check(size); err != nil {
		return err
	}
	b.spent += size
	return nil
}

// AddPart counts one part, or one other row of a container such as a recipient.
func (b *Budget) AddPart() error {
	b.parts++
	if b.parts > b.limits.MaxParts {
		return &mhtml.LimitError{Limit: mhtml.PartsLimit, Max: int64(b.limits.MaxParts)}
	}
	return nil
}

// CheckHeader fails if a header block of a size would be past the limit.
func (b *Budget) CheckHeader(size int) error {
	if size > b.limits.MaxHeader {
		return &mhtml.LimitError{Limit: mhtml.HeaderLimit, Max: int64(b.limits.MaxHeader)}
	}
	return nil
}

// CheckDepth fails if something lies too many levels below the current one.
func (b *Budget) CheckDepth(levels int) error {
	if b.depth+levels > b.limits.MaxDepth {
		return &mhtml.LimitError{Limit: mhtml.DepthLimit, Max: int64(b.limits.MaxDepth)}
	}
	return nil
}

// Enter goes one level down. If it succeeds, [Budget.Leave] goes back up.
func (b *Budget) Enter() error {
	if err := b.CheckDepth(1); err != nil {
		return err
	}
	b.depth++
	return nil
}

// Leave undoes [Budget.Enter].
func (b *Budget) Leave() { b.depth-- }

// ReadAll reads to the end, or just past what the budget has room for, and spends it.
// After a failed read it returns what came before. The result begins with head.
func (b *Budget) ReadAll(head []byte, r io.Reader, likelySize int64) ([]byte, error) {
	var out bytes.Buffer
	out.Grow(int(min(likelySize, b.Room())) + bytes.MinRead)
	out.Write(head)
	_, readErr := out.ReadFrom(io.LimitReader(r, min(b.Room(), math.MaxInt64-1)+1))
	if err := b.Spend(int64(out.Len())); err != nil {
		return nil, err
	}
	return out.Bytes(), readErr
}

// SpendInput counts a further file that belongs to the message. It is no expansion, so only the size limit applies.
func (b *Budget) SpendInput(size int64) error {
	b.input += size
	return b.CheckSize(b.input)
}
