package mhtml

import (
	"slices"

	"github.com/relink/relink/rewrite"
)

// Links returns every link of the message, in the order of the input. It leaves
// out attached files that nothing refers to. Only a limit makes it fail.
func (m *Message) Links() ([]*Link, error) {
	documents, err := m.Documents()
	var links []*Link
	for _, d := range documents {
		for i := range d.Links {
			links = append(links, &d.Links[i])
		}
	}
	return links, err
}

// Documents returns the parts that [Message.Links] covers, in the order of the input.
func (m *Message) Documents() ([]*Document, error) { return m.documents() }

// Unused returns the labelled parts that no link names and that are no page of the message.
func (m *Message) Unused() ([]*Part, error) {
	links, err := m.Links()
	used := map[*Part]bool{}
	for _, l := range links {
		used[l.Target] = used[l.Target] || l.Target != l.Part
	}
	var unused []*Part
	for _, p := range m.parts {
		labelled := p.scope.related != nil || p.ContentID != "" || p.location != ""
		if p.IsLeaf() && labelled && !used[p] && !p.isPage() && !p.isAlternative() {
			unused = append(unused, p)
		}
	}
	return unused, err
}

func (p *Part) isAlternative() bool {
	return p.Parent != nil && p.Parent.MediaType == "multipart/alternative"
}

// isPage reports whether a reader gets to see the part without any link to it.
func (p *Part) isPage() bool {
	if related := p.scope.related; related != nil {
		return related.root == p
	}
	return (p.IsHTML() || p.MediaType == "text/plain" || p.startsMessage()) && !p.IsAttachment()
}

// crawl scans parts in the order in which a browser would meet them, since what
// a part is read as depends on the link that leads to it.
type crawl struct {
	message   *Message
	seen      []bool
	documents []*Document
	urlBytes  int64
}

func (m *Message) scanAll() ([]*Document, error) {
	c := crawl{message: m, seen: make([]bool, len(m.parts))}
	for _, startsAt := range []func(*Part) bool{
		(*Part).isPage,
		func(p *Part) bool { return p.IsHTML() && !p.IsAttachment() },
		func(p *Part) bool { return !p.IsAttachment() },
	} {
		for _, p := range m.parts {
			if _, holdsLinks := p.Syntax(nil); holdsLinks && !c.seen[p.index] && startsAt(p) {
				if err := c.from(p); err != nil {
					return nil, err
				}
			}
		}
	}
	slices.SortFunc(c.documents, func(a, b *Document) int { return a.Part.index - b.Part.index })
	return c.documents, nil
}

func (c *crawl) from(first *Part) error {
	type visit struct {
		part  *Part
		link  *Link
		depth int
	}
	options := &c.message.options
	c.seen[first.index] = true
	for queue := []visit{{part: first}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		d, err := v.part.Scan(&ScanOptions{From: v.link})
		switch {
		case err != nil:
			return err
		case d == nil:
			continue
		case v.depth > options.MaxNesting:
			return &LimitError{Limit: NestingLimit, Max: int64(options.MaxNesting)}
		}
		c.documents = append(c.documents, d)
		for i := range d.Links {
			l := &d.Links[i]
			if c.urlBytes += int64(len(l.URL)); c.urlBytes > options.MaxOutput {
				return &LimitError{Limit: OutputLimit, Max: options.MaxOutput}
			}
			if l.Target == nil || c.seen[l.Target.index] || l.Role != rewrite.Load && !l.Target.IsHTML() {
				continue
			}
			next := visit{l.Target, l, 0}
			if l.Role == rewrite.Load {
				next.depth = v.depth + 1
			}
			c.seen[l.Target.index], queue = true, append(queue, next)
		}
	}
	return nil
}
