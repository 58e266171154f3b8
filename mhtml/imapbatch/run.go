package imapbatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.etcd.io/bbolt"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
	"github.com/relink/relink/mhtml/mailbox"
)

const (
	firstPause = 250 * time.Millisecond
	// throttledPauseFactor stretches the pauses for a server that throttles and does not say for how long.
	throttledPauseFactor = 12
)

// run is the state of a job across its mailboxes and connections.
type run struct {
	*Job
	connections
	db      *bbolt.DB
	summary mailbox.Summary
	backups backups
	losses  losses
}

// stopError is a failure that would meet every other mailbox too.
type stopError struct{ error }

func (e stopError) Unwrap() error { return e.error }

// Run does a job. A message that fails is passed to Job.Done and counted. So is one of several
// mailboxes, by its name, and that also makes Run fail once the others are done. A lost
// connection is made again. When ctx ends, the changes under way are completed first.
func Run(ctx context.Context, job Job) (summary mailbox.Summary, err error) {
	r := &run{}
	r.Job, err = job.withDefaults()
	if err != nil {
		return summary, err
	}
	if r.Mode != Report {
		r.db, err = openState(r.StatePath)
		if err != nil {
			return summary, err
		}
		defer func() { err = errors.Join(err, r.db.Close()) }()
	}
	r.losses = newLosses(r.Retries)
	r.connections = newConnections(r.Job)
	defer r.disconnect()
	err = r.doAll(ctx)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return r.summary, err
}

func (r *run) doAll(ctx context.Context) error {
	var sources []*source
	err := r.retry(ctx, func() (err error) {
		sources, err = r.listSources()
		return err
	})
	if err != nil {
		return err
	}
	var failures []error
	for _, s := range sources {
		err := r.retry(ctx, func() error { return r.doSource(ctx, s) })
		if err == nil {
			continue
		}
		if len(sources) == 1 || ctx.Err() != nil || errors.Is(err, ErrQuota) || errors.As(err, new(stopError)) {
			return err
		}
		r.summary.Failed++
		r.Done(&mailbox.Outcome{Message: &mailbox.Message{Name: s.name}, Err: err})
		failures = append(failures, err)
	}
	r.reportLeftOriginals()
	if len(failures) > 0 {
		return &mailboxesError{failures, len(sources)}
	}
	return nil
}

// mailboxesError sums up failures of which Job.Done has had the details.
type mailboxesError struct {
	failures []error
	total    int
}

func (e *mailboxesError) Error() string {
	return fmt.Sprintf("%d of %d mailboxes could not be finished", len(e.failures), e.total)
}

func (e *mailboxesError) Unwrap() []error { return e.failures }

// retry runs a step with connections, again and again while it fails for a passing reason.
func (r *run) retry(ctx context.Context, step func() error) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: time.Minute}
	failures := 0
	for {
		settledBefore := r.summary.Messages
		err := r.connect(ctx)
		if err == nil {
			err = step()
		} else {
			err = stopError{err}
		}
		temporary, ok := errors.AsType[*session.TemporaryError](err)
		if !ok || ctx.Err() != nil {
			return err
		}
		r.disconnect()
		givesUpMessage := r.losses.blame(temporary.Fetching, temporary)
		if givesUpMessage || r.summary.Messages > settledBefore {
			failures = 0
			pauses.Reset()
		}
		failures++
		if failures > r.Retries && temporary.Throttled {
			return stopError{err}
		}
		if failures > r.Retries {
			return err
		}
		pause := pauseAfter(temporary, pauses.NextBackOff())
		r.Notice(fmt.Sprintf("%v; trying again in %v", err, pause))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func pauseAfter(failure *session.TemporaryError, usual time.Duration) time.Duration {
	usual = usual.Round(10 * time.Millisecond)
	if failure.Throttled && failure.Pause == 0 {
		return usual * throttledPauseFactor
	}
	return max(usual, failure.Pause)
}

// settle counts a message and passes it on.
func (r *run) settle(it *item) {
	r.summary.Add(&it.Outcome)
	r.Done(&it.Outcome)
	it.Output = nil
}
