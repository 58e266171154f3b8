package mhtml

import (
	"cmp"

	"github.com/relink/relink/mhtml/internal/limit"
	"github.com/relink/relink/mhtml/internal/mimetree"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
)

// The defaults of the limits in [Options].
const (
	DefaultMaxSize    = 1 << 30
	DefaultMaxDepth   = 100
	DefaultMaxParts   = 100_000
	DefaultMaxHeader  = 1 << 20
	DefaultMaxNesting = rewrite.DefaultMaxNesting
)

// Options adjusts [Parse]. A nil *Options, and each zero field, means the default.
type Options struct {
	// Base is the URL that the message was retrieved from. It applies where no
	// header gives a base (RFC 2557 section 5(d)).
	Base string
	// Strict keeps to the letter of RFC 2557: only absolute locations are bases,
	// and only exact matches count.
	Strict bool
	// TextLinks adds the URLs that are written out in plain text, calendars and visible
	// HTML text to the links that are listed and rewritten. See [rewrite.Ref.InText].
	TextLinks bool

	MaxSize    int64 // bytes in the message
	MaxDepth   int   // MIME nesting
	MaxParts   int   // parts in the message
	MaxHeader  int   // bytes in one part's headers
	MaxNesting int   // nesting of srcdoc, frames and @import
	MaxOutput  int64 // bytes written for the message; by default 64 MiB plus 20 times its size
}

// WithDefaults returns the options that are in force for an input of a size.
func (o *Options) WithDefaults(size int) Options {
	var out Options
	if o != nil {
		out = *o
	}
	out.MaxSize = cmp.Or(out.MaxSize, DefaultMaxSize)
	out.MaxDepth = cmp.Or(out.MaxDepth, DefaultMaxDepth)
	out.MaxParts = cmp.Or(out.MaxParts, DefaultMaxParts)
	out.MaxHeader = cmp.Or(out.MaxHeader, DefaultMaxHeader)
	out.MaxNesting = cmp.Or(out.MaxNesting, DefaultMaxNesting)
	out.MaxOutput = cmp.Or(out.MaxOutput, rewrite.DefaultMaxOutput(size))
	return out
}

func (o *Options) treeLimits() mimetree.Limits {
	return mimetree.Limits{MaxDepth: o.MaxDepth, MaxParts: o.MaxParts, MaxHeader: o.MaxHeader, MaxOutput: o.MaxOutput}
}

func (m *Message) newAccount() *walk.Account {
	return walk.NewAccount(m.options.MaxNesting, m.options.MaxOutput)
}

// Limit names one of the limits in [Options].
type Limit = limit.Kind

// The limits.
const (
	SizeLimit    = limit.Size
	DepthLimit   = limit.Depth
	PartsLimit   = limit.Parts
	HeaderLimit  = limit.Header
	NestingLimit = limit.Nesting
	OutputLimit  = limit.Output
)

// LimitError reports input past a limit. Its field Limit says which one, and Max
// gives its value. Its text names the option that raises it.
type LimitError = limit.Error
