// Package limit holds the error for input past a limit. Users know it as mhtml.LimitError.
package limit

import (
	"errors"
	"fmt"

	"github.com/relink/relink/rewrite"
)

// Kind names a limit.
type Kind uint8

// The limits.
const (
	Size Kind = iota
	Depth
	Parts
	Header
	Nesting
	Output
)

// Error reports input past a limit.
type Error struct {
	Limit Kind
	Max   int64
}

var texts = [...]struct{ cause, flag, field string }{
	Size:    {"the message is larger than %d bytes", "size", "Size"},
	Depth:   {"parts are nested more than %d deep", "depth", "Depth"},
	Parts:   {"the message has more than %d parts", "parts", "Parts"},
	Header:  {"a part's headers are larger than %d bytes", "header", "Header"},
	Nesting: {"srcdoc, frames or @import are nested more than %d deep", "nesting", "Nesting"},
	Output:  {"the output would be larger than %d bytes", "output", "Output"},
}

// Error names the limit and the option that raises it.
func (e *Error) Error() string {
	text := texts[e.Limit]
	cause := fmt.Sprintf(text.cause, e.Max)
	return fmt.Sprintf("%s (raise the limit with --max-%s or Options.Max%s)", cause, text.flag, text.field)
}

// FromScan returns the [*Error] for an error of package rewrite about a limit, and any other error as it is.
func FromScan(err error, maxNesting int, maxOutput int64) error {
	switch {
	case errors.Is(err, rewrite.ErrNesting):
		return &Error{Limit: Nesting, Max: int64(maxNesting)}
	case errors.Is(err, rewrite.ErrOutputSize):
		return &Error{Limit: Output, Max: maxOutput}
	}
	return err
}
