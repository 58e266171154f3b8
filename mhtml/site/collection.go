package site

import (
	"errors"
	"io"
	"slices"

	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/site/internal/search"
)

// RepeatedMessages is the label in a result's Counts for a message that the site already has.
const RepeatedMessages = "repeated and shown once"

// collection is what a [Writer] and a [Server] share: all that is known of the messages
// together. It is the sink of their run.
type collection struct {
	options Options
	scratch *scratch
	entries []*entry // in the order of the input
	byID    map[string]*entry
	index   *search.Index
	// pages makes each file that belongs to no one message. Most are added by arrange.
	pages map[string]func(*markup) error

	// These are set by arrange.
	all     *list
	threads *list // nil if there is no mail
	folders map[string]*list
}

func newCollection(opts *Options, tempDir string) *collection {
	c := &collection{
		options: opts.withDefaults(),
		scratch: &scratch{folder: tempDir},
		byID:    map[string]*entry{},
		pages:   map[string]func(*markup) error{},
	}
	c.index = search.NewIndex(c.keepFile)
	return c
}

// keepFile adds a file whose content waits in the scratch file.
func (c *collection) keepFile(name string, content []byte) error {
	place, err := c.scratch.keep(content)
	c.pages[name] = func(out *markup) error { return c.scratch.appendTo(out, place) }
	return err
}

// addPage adds a file that is made from what is in memory.
func (c *collection) addPage(name string, write func(*markup)) {
	c.pages[name] = func(out *markup) error {
		write(out)
		return nil
	}
}

// described carries a message from the work on it to Put, as the Output of its result.
type described struct {
	entry *entry
	words *search.Words
}

func (*described) WriteTo(io.Writer) (int64, error) {
	return 0, errors.New("the work of a site needs that site as its sink")
}

// stop marks a failure of the disk, after which no message can succeed.
func stop(err error) error {
	if err == nil {
		return nil
	}
	return stopError{err}
}

type stopError struct{ error }

func (e stopError) Unwrap() []error { return []error{e.error, mailbox.ErrStop} }

// Len returns the number of messages so far.
func (c *collection) Len() int { return len(c.entries) }

// Ordered is always true, so that the same input gives the same files.
func (*collection) Ordered(*mailbox.Message) bool { return true }

// Close ends the run. The site stays.
func (*collection) Close() error { return nil }

// Put adds a message that Work has read.
func (c *collection) Put(o *mailbox.Outcome) error {
	if errors.Is(o.Err, mailbox.ErrStop) {
		return o.Err
	}
	message, ok := o.Output.(*described)
	if !ok {
		return nil // It failed, or was skipped.
	}
	defer message.words.Release()
	e := message.entry
	if first := c.byID[e.id]; first != nil {
		first.apart = first.apart && e.apart
		for _, folder := range e.folders {
			if len(first.folders) < maxFolders && !slices.Contains(first.folders, folder) {
				first.folders = append(first.folders, folder)
			}
		}
		o.Counts.Add(RepeatedMessages, 1)
		return nil
	}
	c.byID[e.id] = e
	c.entries = append(c.entries, e)
	return stop(c.index.Add(len(c.entries)-1, message.words))
}

// arrange gives each message its places, and adds the lists and the search.
func (c *collection) arrange() error {
	byDate := slices.Clone(c.entries)
	slices.SortStableFunc(byDate, func(a, b *entry) int { return a.date.Compare(b.date) })
	var main, apart []*entry
	for _, e := range byDate {
		if e.apart {
			apart = append(apart, e)
		} else {
			main = append(main, e)
		}
	}
	linkInOrder(main)
	linkInOrder(apart)

	c.arrangeFolders(byDate)
	c.all = c.addDateList(&list{title: "All messages", first: indexPage, stem: listsFolder + "all", tab: indexPage}, main)
	c.arrangeThreads()
	c.addPage(styleFile, func(out *markup) { out.add(styleSheet) })
	return c.arrangeSearch(main, apart)
}

func linkInOrder(entries []*entry) {
	for i := 1; i < len(entries); i++ {
		entries[i].previous = entries[i-1]
		entries[i-1].next = entries[i]
	}
}
