package site

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/site/internal/search"
	"github.com/relink/relink/mhtml/site/internal/thread"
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

// arrangeFolders lists each folder's messages. Gmail leaves its labels on what is in Spam or Trash, and hides it there.
func (c *collection) arrangeFolders(byDate []*entry) {
	members := map[string][]*entry{}
	for _, e := range byDate {
		if e.apart {
			e.folders = slices.DeleteFunc(e.folders, func(folder string) bool { return !isApart(folder) })
		}
		for _, folder := range e.folders {
			members[folder] = append(members[folder], e)
		}
	}
	c.folders = map[string]*list{}
	for _, folder := range sortedFolders(members) {
		stem := folderStem(folder)
		c.folders[folder] = c.addDateList(&list{title: folder, first: stem + ".html", stem: stem, tab: foldersPage}, members[folder])
	}
	if len(c.folders) > 0 {
		c.addPage(foldersPage, c.writeFolders)
	}
}

func sortedFolders[Value any](folders map[string]Value) []string {
	return slices.SortedFunc(maps.Keys(folders), func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	})
}

// threadRow is a message in its thread.
type threadRow struct {
	*entry
	thread.Place
}

// arrangeThreads threads the mail that is not in Spam or Trash.
func (c *collection) arrangeThreads() {
	var mail []*entry
	var messages []*thread.Message
	for _, e := range c.entries {
		if e.threading != nil && !e.apart {
			mail = append(mail, e)
			messages = append(messages, e.threading)
		}
	}
	var threads [][]threadRow
	for _, places := range thread.Sort(messages) {
		rows := make([]threadRow, len(places))
		for position, place := range places {
			e := mail[place.Index]
			e.thread = rows
			e.threadPosition = position
			rows[position] = threadRow{entry: e, Place: place}
		}
		threads = append(threads, rows)
	}
	if len(threads) > 0 {
		c.threads = c.addThreadList(threads)
	}
}

// arrangeSearch ranks the results: the newest first, and then Spam and Trash.
func (c *collection) arrangeSearch(main, apart []*entry) error {
	ranked := slices.Concat(apart, main)
	slices.Reverse(ranked)
	for rank, e := range ranked {
		e.rank = rank
	}
	for entries := range slices.Chunk(ranked, search.RowsPerFile) {
		name := search.RowsName(entries[0].rank / search.RowsPerFile)
		c.addPage(name, func(out *markup) { writeSearchRows(out, entries) })
	}
	c.addPage(searchPage, c.writeSearchPage)
	c.addPage(scriptFile, func(out *markup) { out.add(search.Script) })

	ranks := make([]int, len(c.entries))
	for i, e := range c.entries {
		ranks[i] = e.rank
	}
	return c.index.Finish(ranks, len(main))
}
