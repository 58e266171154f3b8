package mimetree

import (
	"errors"
	"slices"
)

// remoteBody is a body on a server. What has been fetched of it is kept.
type remoteBody struct {
	server  *server
	section string
	size    int
	lead    []byte // its first bytes, which came with the header block

	head, body       []byte
	hasHead, hasBody bool
}

// A server answers so for a message that another client has removed meanwhile.
var errNoContent = errors.New("the server returned no content")

func (b *remoteBody) isFetched() bool {
	b.server.Lock()
	defer b.server.Unlock()
	return b.hasBody
}

func (b *remoteBody) whole() ([]byte, error) {
	b.server.Lock()
	defer b.server.Unlock()
	if b.hasBody {
		return b.body, nil
	}
	answers, err := b.server.get([]Request{{Section: b.section}})
	if err != nil {
		return nil, err
	}
	err = b.keep(answers[0], true)
	return b.body, err
}

// keep stores what the server sent, which is the whole body or its head.
func (b *remoteBody) keep(answer []byte, isWhole bool) error {
	if len(answer) == 0 && b.size > len(b.lead) {
		return b.server.fail(b.section, errNoContent)
	}
	if len(b.lead) > 0 {
		answer = slices.Concat(b.lead, answer)
	}
	b.head = answer[:min(len(answer), HeadSize)]
	b.hasHead = true
	if isWhole {
		b.body = answer
		b.hasBody = true
	}
	return nil
}

// headsAtOnce bounds how many heads one call asks for.
const headsAtOnce = 32

// remoteHead also fetches the heads of the next inline parts. A page that shows
// one picture shows the others, and each would cost a round trip.
func (p *Part) remoteHead() ([]byte, error) {
	server := p.remote.server
	server.Lock()
	defer server.Unlock()
	if p.remote.hasHead {
		return p.remote.head, nil
	}
	wanted := []*remoteBody{p.remote}
	for _, sibling := range p.nextSiblings(headsAtOnce - 1) {
		if sibling.remote != nil && !sibling.remote.hasHead && sibling.IsLeaf() && !sibling.IsAttachment() {
			wanted = append(wanted, sibling.remote)
		}
	}
	requests := make([]Request, len(wanted))
	for i, body := range wanted {
		requests[i] = Request{Section: body.section, Length: HeadSize}
	}
	answers, err := server.get(requests)
	if err != nil {
		return nil, err
	}
	for i, body := range wanted {
		if err := body.keep(answers[i], len(answers[i]) < HeadSize); err != nil {
			return nil, err
		}
	}
	return p.remote.head, nil
}

func (p *Part) nextSiblings(count int) []*Part {
	if p.Parent == nil {
		return nil
	}
	position, _ := p.Parent.childPosition(p.Number)
	later := p.Parent.Children[position+1:]
	return later[:min(len(later), count)]
}
