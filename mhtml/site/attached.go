package site

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/render"
	"github.com/relink/relink/mhtml/unpack"
)

// maxAttachedDepth bounds how often one byte of the input can be shown and stored. Deeper messages can still be saved.
const maxAttachedDepth = 8

// openAttached gives an attached message or archive a page of its own. It returns nil for any other file.
func (m *articleMaker) openAttached(parent *article, file render.Attachment) *article {
	depth := 0
	for a := parent; a != nil; a = a.parent {
		depth++
	}
	if !holdsMessage(file) || depth > maxAttachedDepth {
		return nil
	}
	msg, err := m.parseAttached(file.Part)
	if err != nil {
		return nil // It is offered as a file, like one of any unknown format.
	}
	m.attached++
	a := &article{stem: rootOf(parent).stem + "-" + strconv.Itoa(m.attached), parent: parent}
	earlier := m.err
	if err := m.makeAttached(a, newReading(msg), file.Filename); err != nil {
		m.result.Warnings = append(m.result.Warnings, "an attached message can be saved but not shown: "+err.Error())
		m.err = cmp.Or(earlier, onlyStop(err))
		return nil
	}
	return a
}

func (m *articleMaker) makeAttached(a *article, r *reading, filename string) error {
	prose, err := r.content.Prose(nil)
	if err != nil {
		return err
	}
	a.title = r.title(prose, filename)
	return m.makeArticle(a, r)
}

func rootOf(a *article) *article {
	for a.parent != nil {
		a = a.parent
	}
	return a
}

// asSent returns a page's attachments. Embedding also changes attached messages, so those are
// taken from the original. It adds and removes none, so they come in the same order in both.
func asSent(page *render.Page, original *reading) []render.Attachment {
	shown := page.Content().Message()
	if shown == original.content.Message() {
		return page.Attachments
	}
	originals := slices.DeleteFunc(slices.Clone(original.content.Message().Parts()), func(p *mhtml.Part) bool { return !p.IsMessage() })
	sent := map[*mhtml.Part]*mhtml.Part{}
	for _, p := range shown.Parts() {
		if p.IsMessage() && len(sent) < len(originals) {
			sent[p] = originals[len(sent)]
		}
	}
	files := slices.Clone(page.Attachments)
	for i, file := range files {
		files[i].Part = cmp.Or(sent[file.Part], file.Part)
	}
	return files
}

func holdsMessage(file render.Attachment) bool {
	extension := strings.ToLower(path.Ext(file.Filename))
	return file.Part.IsMessage() || slices.Contains([]string{".eml", ".mht", ".mhtml", ".webarchive"}, extension)
}

func (m *articleMaker) parseAttached(p *mhtml.Part) (*mhtml.Message, error) {
	data, err := p.Content()
	if err != nil {
		return nil, err
	}
	return unpack.Parse(data, m.Parse)
}

// onlyStop returns an error if it ends the run, and otherwise nil.
func onlyStop(err error) error {
	if errors.Is(err, mailbox.ErrStop) {
		return err
	}
	return nil
}
