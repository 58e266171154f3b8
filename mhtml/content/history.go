package content

import (
	"cmp"
	"strings"
	"sync"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/history"
	"github.com/relink/relink/mhtml/content/internal/outline"
	"github.com/relink/relink/rewrite"
)

// LineRange is the lines from Start up to but not including End.
type LineRange struct{ Start, End int }

// TextHistory returns the quoted history among the [Lines] of a body, with its
// attributions. The ranges are in order, and neither begin nor end with a blank line.
func (c *Content) TextHistory(p *mhtml.Part, lines []Line) []LineRange {
	outlined := outlineOf(lines)
	var ranges []LineRange
	for _, r := range c.findHistory(p, outlined) {
		ranges = append(ranges, LineRange{outlined[r.Start].Source.Start, outlined[r.End-1].Source.End})
	}
	return ranges
}

// HTMLHistory returns the quoted history of an HTML body, with its attributions.
//
// The spans are in order and count in the Text of the part's [mhtml.Document].
// Each is a run of whole sibling nodes that another element can be put around.
// TextPolicy, which may be nil, is that of the [mhtml.ScanOptions] for that document.
func (c *Content) HTMLHistory(p *mhtml.Part, textPolicy mhtml.Policy) ([]rewrite.Span, error) {
	page, err := newReader(c, nil).scan(p, &mhtml.ScanOptions{TextPolicy: textPolicy})
	if err != nil {
		return nil, err
	}
	var regions []outline.Region
	for _, r := range c.findHistory(p, page.lines) {
		regions = append(regions, page.region(r))
	}
	if regions == nil {
		return nil, nil
	}
	siblings := outline.NewSiblings(regions)
	if _, err := p.Scan(&mhtml.ScanOptions{TextPolicy: textPolicy, Visit: siblings.Visit}); err != nil {
		return nil, err
	}
	return siblings.Finish(len(page.text)), nil
}

func (p *page) region(r history.Range) outline.Region {
	region := outline.Region{
		Content: rewrite.Span{Start: p.lines[r.Start].Source.Start, End: p.lines[r.End-1].Source.End},
		Room:    rewrite.Span{Start: 0, End: len(p.text)},
	}
	if r.Start > 0 {
		region.Room.Start = p.lines[r.Start-1].Source.End
	}
	if r.End < len(p.lines) {
		region.Room.End = p.lines[r.End].Source.Start
	}
	return region
}

func (c *Content) findHistory(body *mhtml.Part, lines []outline.Line) []history.Range {
	return history.Find(lines, c.purposeOf(body), sync.OnceValue(c.findSender))
}

// purposeOf counts a web page as forwarded: all of it is content.
func (c *Content) purposeOf(body *mhtml.Part) history.Purpose {
	for outer := body.Parent; outer != nil; outer = outer.Parent {
		if outer.IsMessage() {
			return history.Forward
		}
	}
	if c.webPage {
		return history.Forward
	}
	c.findPurpose.Do(func() { c.purpose = statedPurpose(c.message.Top()) })
	return c.purpose
}

func statedPurpose(top *mhtml.Part) history.Purpose {
	hasReferences := top.Header("In-Reply-To") != "" || top.Header("References") != ""
	return history.PurposeOf(top.Header("Subject"), hasReferences)
}

// findSender returns the sender's name, or else what stands before the "@" of the address.
func (c *Content) findSender() history.Name {
	from := addresses(c.message.Top(), "From")
	if len(from) == 0 {
		return nil
	}
	user, _, _ := strings.Cut(from[0].Address, "@")
	return history.NameOf(cmp.Or(from[0].Name, user))
}

// outlineOf drops the blank lines of plain text. The Source of each other line counts lines, not bytes.
func outlineOf(lines []Line) []outline.Line {
	count := 0
	for i := range lines {
		if lines[i].Text != "" {
			count++
		}
	}
	outlined := make([]outline.Line, 0, count)
	var quotes outline.Quotes
	gap := 0
	for i, line := range lines {
		in := quotes.At(line.Quote)
		text := outline.Clean(line.Text)
		if text == "" {
			gap++
			continue
		}
		if line.Text == signatureLine {
			text = signatureLine
		}
		outlined = append(outlined, outline.Line{Text: text, In: in, Gap: gap, Source: rewrite.Span{Start: i, End: i + 1}})
		gap = 0
	}
	return outlined
}

// signatureLine sets a signature apart (RFC 3676 section 4.3). Its space matters to the programs that look for it.
const signatureLine = "-- "
