package walk

import "github.com/relink/relink/mhtml/internal/limit"

// Account keeps the depth and the output of one job within its limits. Several walks can share it.
type Account struct {
	maxNesting int
	maxOutput  int64
	depth      int // the loads between the first page and the document being visited
	output     int64
}

// NewAccount returns an account at the first page, with nothing spent.
func NewAccount(maxNesting int, maxOutput int64) *Account {
	return &Account{maxNesting: maxNesting, maxOutput: maxOutput}
}

// Spend counts bytes of output. Call it before making them, so that a message past the limit is refused early.
func (a *Account) Spend(size int64) error {
	if err := a.Fits(size); err != nil { // The sum below then cannot overflow.
		return err
	}
	a.output += size
	return a.Fits(a.output)
}

// Fits fails if one output of a size would be past the limit. It counts nothing.
func (a *Account) Fits(size int64) error {
	if size > a.maxOutput {
		return &limit.Error{Limit: limit.Output, Max: a.maxOutput}
	}
	return nil
}

// Nested visits a document that stands within the current one, such as a srcdoc.
func (a *Account) Nested(visit func() error) error { return a.atDepth(a.depth+1, visit) }

func (a *Account) atDepth(depth int, visit func() error) error {
	if depth > a.maxNesting {
		return &limit.Error{Limit: limit.Nesting, Max: int64(a.maxNesting)}
	}
	outer := a.depth
	a.depth = depth
	err := visit()
	a.depth = outer
	return a.Explain(err)
}

// Explain turns an error of package rewrite about a limit into one that names the account's limit.
func (a *Account) Explain(err error) error { return limit.FromScan(err, a.maxNesting, a.maxOutput) }
