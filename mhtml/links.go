package mhtml

import (
	"slices"

	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
)

// Links returns every link of the message, in the order of the input. It leaves
// out attached files that nothing refers to, and URLs in text unless Options.TextLinks
// is set. Only a limit or a fetch makes it fail. The links are shared by all
// callers, who must not change them.
func (m *Message) Links() ([]*Link, error) {
	documents, err := m.Documents()
	count := 0
	for _, d := range documents {
		count += len(d.Links)
	}
	links := slices.Grow([]*Link(nil), count)
	for _, d := range documents {
		for i := range d.Links {
			links = append(links, &d.Links[i])
		}
	}
	return links, err
}

// Documents returns the parts that [Message.Links] covers, in the order of the input.
func (m *Message) Documents() ([]*Document, error) {
	m.scanOnce.Do(func() { m.documents, m.scanErr = m.scanAll(nil) })
	return m.documents, m.scanErr
}

// Unused returns the parts that were meant to be linked, and that no link names.
func (m *Message) Unused() ([]*Part, error) {
	links, err := m.Links()
	used := map[*Part]bool{}
	for _, l := range links {
		if l.Target != nil && l.Target != l.Part {
			used[l.Target] = true
		}
	}
	var unused []*Part
	for _, p := range m.parts {
		canBeNamed := p.InAggregate() || p.ContentID != "" || p.location != ""
		if p.IsLeaf() && canBeNamed && !used[p] && !p.isPage() && !p.isAlternative() {
			unused = append(unused, p)
		}
	}
	return unused, err
}

// holdsLinks reports whether the part is scanned even if no link leads to it.
func (p *Part) holdsLinks() bool {
	_, ok := p.Syntax(nil)
	return ok
}

func (p *Part) isAlternative() bool {
	return p.Parent != nil && p.Parent.MediaType == "multipart/alternative"
}

// isPage reports whether a reader gets to see the part without any link to it.
func (p *Part) isPage() bool {
	if p.InAggregate() {
		return p.scope.related.root == p
	}
	return (p.IsHTML() || p.MediaType == "text/plain" || p.node.StartsMessage()) && !p.IsAttachment()
}

// startingPoints says, in order, which parts are scanned although no link has led to them.
var startingPoints = []func(*Part) bool{
	(*Part).isPage,
	func(p *Part) bool { return p.IsHTML() && !p.IsAttachment() },
	func(p *Part) bool { return !p.IsAttachment() },
}

// crawl scans parts in the order in which a browser would meet them, since what
// a part is read as depends on the link that leads to it.
type crawl struct {
	walk      *walk.Walk[*Part, struct{}]
	ignore    func(written []byte) bool // may be nil
	documents []*Document
}

// scanAll takes a function for [rewrite.Options.Ignore], or nil. It must ignore no reference that can name a part.
func (m *Message) scanAll(ignore func(written []byte) bool) ([]*Document, error) {
	if !m.options.TextLinks && !slices.ContainsFunc(m.parts, (*Part).holdsLinks) { // as in most plain mail
		return nil, m.Err()
	}
	c := &crawl{walk: walk.New[*Part, struct{}](m.newAccount()), ignore: ignore}
	for _, startsAt := range startingPoints {
		for _, p := range m.parts {
			if !p.holdsLinks() || c.walk.Met(p) || !startsAt(p) {
				continue
			}
			c.walk.Queue(p, rewrite.Hyperlink, func() error { return c.scan(p, nil) })
			if err := c.walk.Finish(); err != nil {
				return nil, err
			}
		}
	}
	if m.options.TextLinks {
		if err := c.scanTexts(m.parts); err != nil {
			return nil, err
		}
	}
	if err := m.Err(); err != nil {
		return nil, err
	}
	slices.SortFunc(c.documents, func(a, b *Document) int { return a.Part.node.Index - b.Part.node.Index })
	return c.documents, nil
}

// scanTexts comes last, because a link can have a part that is labelled as plain text read as something else.
func (c *crawl) scanTexts(parts []*Part) error {
	for _, p := range parts {
		if c.walk.Met(p) || !p.isMessageText() {
			continue
		}
		if err := c.scan(p, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *crawl) scan(p *Part, from *Link) error {
	d, err := p.Scan(&ScanOptions{From: from, TextLinks: p.message.options.TextLinks, ignore: c.ignore})
	if d == nil {
		return err
	}
	c.documents = append(c.documents, d)
	for i := range d.Links {
		l := &d.Links[i]
		if err := c.walk.Spend(int64(len(l.URL))); err != nil {
			return err
		}
		if l.Target != nil && (l.Role == rewrite.Load || l.Target.IsHTML()) {
			c.follow(l)
		}
	}
	return nil
}

func (c *crawl) follow(l *Link) {
	if c.walk.Met(l.Target) {
		return
	}
	_, holdsLinks := l.Target.Syntax(l)
	if !holdsLinks {
		c.walk.Skip(l.Target)
		return
	}
	c.walk.Queue(l.Target, l.Role, func() error { return c.scan(l.Target, l) })
}
