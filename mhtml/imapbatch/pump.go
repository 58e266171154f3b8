package imapbatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"golang.org/x/sync/errgroup"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

const (
	batchBytes    = 8 << 20
	batchMessages = 256
)

// pump fetches, rewrites and delivers at once, each on its own goroutines.
func (p *pass) pump(ctx context.Context, items []*item, t target) error {
	byUID, uids := make(map[imap.UID]*item, len(items)), make([]imap.UID, 0, len(items))
	for _, it := range items {
		if it.Size > mhtml.DefaultMaxSize {
			p.fail(it, fmt.Errorf("at %d bytes it is too large to hold in memory", it.Size))
		} else {
			byUID[it.uid], uids = it, append(uids, it.uid)
		}
	}
	group, groupCtx := errgroup.WithContext(ctx)
	sink := &batcher{items: byUID, batches: make(chan []*item, 1), stopped: groupCtx.Done()}
	var fetchErr error
	group.Go(func() error {
		// After a failed fetch, what has arrived is still delivered.
		// The sink cannot fail, and the caller knows of its own context.
		_, _ = mailbox.Run(groupCtx, p.download(uids, byUID, &fetchErr), p.Work, sink, &mailbox.Options{Jobs: p.Jobs})
		return nil
	})
	group.Go(func() error {
		for batch := range sink.batches {
			if ctx.Err() != nil {
				break
			}
			if err := t.deliver(batch); err != nil {
				p.reader.abort()
				return cmp.Or(err, t.finish())
			}
			for _, it := range batch {
				it.original, it.content = nil, nil
			}
		}
		return t.finish()
	})
	if err := cmp.Or(group.Wait(), fetchErr, p.journal.commit(), ctx.Err()); err != nil {
		return err
	}
	for _, uid := range uids {
		if it := byUID[uid]; !it.fetched {
			p.fail(it, ErrVanished)
		}
	}
	return nil
}

var errEnough = errors.New("the run has stopped")

func (p *pass) download(uids []imap.UID, byUID map[imap.UID]*item, failure *error) iter.Seq[*mailbox.Message] {
	return func(yield func(*mailbox.Message) bool) {
		*failure = p.reader.fetch(uids, imap.FetchOptions{Flags: true, BodySection: wholeBody}, func(m *imapclient.FetchMessageBuffer) error {
			it := byUID[m.UID]
			if it == nil || it.fetched || len(bodyOf(m)) == 0 && it.Size > 0 { // An expunged message may come with no body.
				return nil
			}
			it.fetched, it.flags, it.original = true, storable(m.Flags), bodyOf(m)
			if !yield(&mailbox.Message{Name: it.Name, Number: it.Number, Size: it.Size, Data: it.original}) {
				return errEnough
			}
			return nil
		})
	}
}

// batcher is the sink that gathers rewritten messages into batches.
type batcher struct {
	items   map[imap.UID]*item
	batches chan []*item
	stopped <-chan struct{}
	batch   []*item
	size    int64
	sent    int
}

func (*batcher) Ordered(*mailbox.Message) bool { return true }

func (b *batcher) Put(m *mailbox.Message) (err error) {
	it := b.items[imap.UID(m.Number)]
	if it.content, err = m.OutputBytes(); err != nil || m.Err != nil {
		it.content, it.Warnings = it.original, []string{"kept as it is: " + cmp.Or(m.Err, err).Error()}
	} else {
		it.Result, it.changed = m.Result, !bytes.Equal(it.content, it.original)
		it.Output = nil
	}
	b.batch, b.size = append(b.batch, it), b.size+it.Size
	// The first batches are small, so that the server starts early.
	if b.size >= batchBytes || len(b.batch) >= min(batchMessages, 8+b.sent) {
		b.flush()
	}
	return nil
}

func (b *batcher) flush() {
	select {
	case b.batches <- b.batch:
	case <-b.stopped:
	}
	b.batch, b.size, b.sent = nil, 0, b.sent+len(b.batch)
}

func (b *batcher) Close() error {
	b.flush()
	close(b.batches)
	return nil
}
