package imapbatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/emersion/go-imap/v2"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/imapbatch/internal/session"
	"github.com/relink/relink/mhtml/mailbox"
)

// The bounds of a batch. The first ones are small, so that the server starts early.
const (
	batchBytes         = 4 << 20
	batchMessages      = 256
	firstBatchMessages = 8
)

var errStopped = errors.New("the run has stopped")

// pump fetches, rewrites and delivers at once, each on its own goroutines.
// Only the caller's goroutine, which delivers, touches the journal.
func (p *pass) pump(ctx context.Context, items []*item, t target) error {
	byUID := make(map[imap.UID]*item, len(items))
	var uids []imap.UID
	for _, it := range items {
		if it.Size > mhtml.DefaultMaxSize {
			p.fail(it, fmt.Errorf("at %d bytes it is too large to hold in memory", it.Size))
			continue
		}
		byUID[it.uid] = it
		uids = append(uids, it.uid)
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	download := &download{pass: p, items: byUID, groups: p.isolateSuspects(uids)}
	sink := &batcher{items: byUID, batches: make(chan []*item, 1), stopped: ctx.Done()}
	var producer sync.WaitGroup
	producer.Go(func() {
		// After a failed fetch, what has arrived is still delivered. The sink cannot fail.
		_, _ = mailbox.Run(ctx, download.messages, p.Work, sink, &mailbox.Options{Jobs: p.Jobs})
	})

	err := deliverAll(ctx, sink.batches, t)
	if err != nil {
		stop()
		p.reader.Abort()
	}
	finishErr := t.finish()
	producer.Wait()
	if err := cmp.Or(err, ctx.Err(), finishErr, sink.interrupted, download.err); err != nil {
		return err
	}
	return p.failUnread(download.unread, func(uid imap.UID) { p.fail(byUID[uid], ErrVanished) })
}

func deliverAll(ctx context.Context, batches <-chan []*item, t target) error {
	for batch := range batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.deliver(batch); err != nil {
			return err
		}
		for _, it := range batch {
			it.original = nil
			it.content = nil
		}
	}
	return nil
}

// download is the source of [mailbox.Run].
type download struct {
	pass   *pass
	items  map[imap.UID]*item
	groups [][]imap.UID

	unread map[imap.UID]error
	err    error
}

func (d *download) messages(yield func(*mailbox.Message, error) bool) {
	wanted := session.Items{DateAndSize: true, Flags: true, Content: true}
	d.unread, d.err = d.pass.fetch(d.groups, wanted, func(m *session.Message) error {
		it := d.items[m.UID]
		it.fetched = true
		it.flags = m.Flags
		it.original = m.Content
		if !yield(&mailbox.Message{Name: it.Name, Number: it.Number, Size: it.Size, Data: m.Content}, nil) {
			return errStopped
		}
		return nil
	})
}

// batcher is the sink that gathers rewritten messages into batches.
type batcher struct {
	items   map[imap.UID]*item
	batches chan []*item
	stopped <-chan struct{}

	batch []*item
	size  int64 // of the batch
	sent  int   // messages in earlier batches

	interrupted error // of Work
}

func (*batcher) Ordered(*mailbox.Message) bool { return true }

func (b *batcher) Put(o *mailbox.Outcome) error {
	it := b.items[imap.UID(o.Number)]
	if errors.Is(o.Err, context.Canceled) { // It must not be copied as it is, for good.
		b.interrupted = o.Err
		return nil
	}
	content, err := o.Bytes()
	if err := cmp.Or(o.Err, err); err != nil {
		it.content = it.original
		it.Warnings = []string{"kept as it is: " + err.Error()}
	} else {
		it.content = content
		it.changed = !bytes.Equal(content, it.original)
		it.Result = o.Result
	}
	b.batch = append(b.batch, it)
	b.size += max(it.Size, int64(len(it.content)))
	if b.size >= batchBytes || len(b.batch) >= min(batchMessages, firstBatchMessages+b.sent) {
		b.flush()
	}
	return nil
}

func (b *batcher) flush() {
	if len(b.batch) == 0 {
		return
	}
	select {
	case b.batches <- b.batch:
	case <-b.stopped:
	}
	b.sent += len(b.batch)
	b.batch = nil
	b.size = 0
}

func (b *batcher) Close() error {
	b.flush()
	close(b.batches)
	return nil
}
