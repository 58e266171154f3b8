package mailbox

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"
)

// task is a few items in a row. Handing small messages over singly costs more than their work.
type task struct {
	items     []*item
	size      int64
	processed chan struct{}
}

// A task is full at either of these.
const (
	taskBytes = 256 << 10
	taskItems = 64
)

// inParallel reads on this goroutine, processes on one for each job, and finishes on one more.
func (r *runner) inParallel(ctx context.Context, messages iter.Seq2[*Message, error]) {
	room := semaphore.NewWeighted(r.MaxInFlight)
	toProcess := make(chan *task, 4*r.Jobs)
	toFinish := make(chan *task, 4*r.Jobs)

	var group sync.WaitGroup
	for range r.Jobs {
		group.Go(func() {
			for t := range toProcess {
				t.each(ctx, r.process)
				close(t.processed)
			}
		})
	}
	group.Go(func() {
		for t := range toFinish {
			<-t.processed
			t.each(ctx, r.finish)
			room.Release(t.size)
		}
	})

	for t := range tasks(messages) {
		t.size = min(t.size, r.MaxInFlight)
		if room.Acquire(ctx, t.size) != nil {
			break
		}
		toFinish <- t
		toProcess <- t
		// Read on only when there is some room, so that two very large messages are never in memory together.
		if room.Acquire(ctx, 1) != nil {
			break
		}
		room.Release(1)
	}
	close(toProcess)
	close(toFinish)
	group.Wait()
}

// each takes one step with each item, until the run is stopped.
func (t *task) each(ctx context.Context, step func(*item)) {
	for _, it := range t.items {
		if ctx.Err() != nil {
			return
		}
		step(it)
	}
}

func tasks(messages iter.Seq2[*Message, error]) iter.Seq[*task] {
	return func(yield func(*task) bool) {
		t := &task{processed: make(chan struct{})}
		for m, err := range messages {
			it := newItem(m, err)
			t.items = append(t.items, it)
			t.size += max(it.Size, int64(len(it.Data)))
			if t.size < taskBytes && len(t.items) < taskItems {
				continue
			}
			if !yield(t) {
				return
			}
			t = &task{processed: make(chan struct{})}
		}
		yield(t)
	}
}
