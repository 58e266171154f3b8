// Package scanopts gives the options under which package rewrite must read a
// part: its base, its charset and its message's limits. Pass each reference
// that is found so to the part's Link method.
package scanopts

import "github.com/relink/relink/rewrite"

// Stored is embedded in mhtml.Part.
type Stored struct {
	shared        *rewrite.Options
	base, charset string
	takesPageBase bool
}

// Part is a *mhtml.Part.
type Part interface{ stored() *Stored }

func (s *Stored) stored() *Stored { return s }

// New returns what a part stores. Shared holds the options that are the same
// throughout a message. A style sheet with takesPageBase has the base of the page that links it.
func New(shared *rewrite.Options, base, charset string, takesPageBase bool) Stored {
	return Stored{shared, base, charset, takesPageBase}
}

// Of returns the options for a part that is read by itself.
func Of(p Part) *rewrite.Options {
	s := p.stored()
	opts := *s.shared
	opts.Base = s.base
	opts.Charset = s.charset
	return &opts
}

// OfLinked returns the options for a part that a reference in another part leads to.
func OfLinked(p, holder Part, ref *rewrite.Ref) *rewrite.Options {
	opts := Of(p)
	if ref.Use != rewrite.AsStyleSheet {
		return opts
	}
	if page := ref.Document(); page != nil {
		opts.PageCharset = page.Charset
	}
	if p.stored().takesPageBase {
		opts.Base = ref.Base
		if ref.Base == "" { // A link hides a base that is not real.
			opts.Base = holder.stored().base
		}
	}
	return opts
}
