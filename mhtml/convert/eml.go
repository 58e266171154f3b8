package convert

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/rope"
	"github.com/relink/relink/mhtml/unpack"
)

// EML returns a message as MIME, with the files that Outlook and others wrap in
// containers of their own as ordinary parts. Of the options it obeys only Links.
func EML(m *mhtml.Message, opts *Options) (*File, error) {
	opened, err := unpack.Open(m)
	if err != nil {
		return nil, err
	}
	if opts == nil || opts.Links == nil {
		return &File{content: opened}, nil
	}
	// What unpacking yields is only a view, which cannot be rewritten.
	data, err := rope.Flatten(opened, int64(opened.Size()))
	if err != nil {
		return nil, err
	}
	parseOpts := m.Options()
	parseOpts.TextLinks = true
	whole, err := mhtml.Parse(data, &parseOpts)
	if err != nil {
		return nil, err
	}
	rewritten, err := whole.Rewrite(opts.Links)
	if err != nil {
		return nil, err
	}
	return &File{content: rewritten}, nil
}
