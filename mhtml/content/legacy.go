package content

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/rewrite"
)

// HTMLHistory is [Content.HTMLHistory], which replaces it.
func HTMLHistory(p *mhtml.Part, textPolicy mhtml.Policy) ([]rewrite.Span, error) {
	c, err := reparsed(p)
	if err != nil {
		return nil, err
	}
	return c.HTMLHistory(p, textPolicy)
}

// TextHistory is [Content.TextHistory], which replaces it.
func TextHistory(p *mhtml.Part, lines []Line) []LineRange {
	c, err := reparsed(p)
	if err != nil {
		return nil
	}
	return c.TextHistory(p, lines)
}

func reparsed(p *mhtml.Part) (*Content, error) {
	for p.Parent != nil {
		p = p.Parent
	}
	m, err := mhtml.Parse(p.Raw(), nil)
	if err != nil {
		return nil, err
	}
	return Of(m), nil
}
