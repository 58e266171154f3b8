package imapbatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/emersion/go-imap/v2"
	"go.etcd.io/bbolt"

	"github.com/relink/relink/mhtml/mailbox"
)

// run is the state of a job across its connections.
type run struct {
	*Job
	db      *bbolt.DB
	summary mailbox.Summary
	folders []*folder // those still to do; nil before they are listed
	reader  *session  // fetches, and changes nothing
	writer  *session
}

// folder is a source mailbox and what is known of it.
type folder struct {
	name       string
	path       []string // its name by level, where it gets a target of its own
	journal    *journal
	renumbered bool              // UIDVALIDITY has changed
	failed     map[imap.UID]bool // in this run
}

// Run does a job. A message that fails is passed to Job.Done and counted. A lost
// connection is made again. When ctx ends, the changes under way are completed first.
func Run(ctx context.Context, job Job) (summary mailbox.Summary, err error) {
	r := &run{}
	if r.Job, err = job.withDefaults(); err != nil {
		return summary, err
	}
	if r.Mode != Report {
		if r.db, err = openState(r.StatePath); err != nil {
			return summary, err
		}
		defer func() { err = errors.Join(err, r.db.Close()) }()
	}
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.Multiplier = 250*time.Millisecond, 2
	for failures := 0; ; failures++ {
		before := r.summary.Messages
		err = r.attempt(ctx)
		if r.summary.Messages > before {
			failures = 0
			pause.Reset()
		}
		if !errors.As(err, new(connectionError)) || ctx.Err() != nil || failures >= r.Retries {
			return r.summary, cmp.Or(ctx.Err(), err)
		}
		delay := pause.NextBackOff().Round(10 * time.Millisecond)
		r.Notice(fmt.Sprintf("%v; trying again in %v", err, delay))
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return r.summary, ctx.Err()
		}
	}
}

func (r *run) attempt(ctx context.Context) (err error) {
	defer func() {
		r.reader.end()
		r.writer.end()
	}()
	if err := r.connect(ctx); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, r.reader.abort)()
	if r.Mode == Replace {
		if err := checkReplaceable(r.writer); err != nil {
			return err
		}
	}
	if r.folders == nil {
		if r.folders, err = r.listFolders(); err != nil {
			return err
		}
	}
	for ; len(r.folders) > 0; r.folders = r.folders[1:] {
		if err := r.doFolder(ctx, r.folders[0]); err != nil {
			return err
		}
	}
	return nil
}

// connect logs in twice at once, as a server reads no APPEND while its FETCH is being held up.
func (r *run) connect(ctx context.Context) error {
	var readerErr, writerErr error
	var group sync.WaitGroup
	r.writer = nil
	if r.Mode == Copy || r.Mode == Replace {
		group.Go(func() { r.writer, writerErr = connect(ctx, r.DestAccount, r.Timeout) })
	}
	r.reader, readerErr = connect(ctx, &r.Source, r.Timeout)
	group.Wait()
	return cmp.Or(readerErr, writerErr)
}

func (r *run) listFolders() ([]*folder, error) {
	isPattern := strings.ContainsAny(r.Mailbox, "*%")
	if !isPattern {
		if sameName(r.Mailbox, r.ownMailbox()) {
			return nil, fmt.Errorf("%s cannot be both the source and the destination", r.Mailbox)
		}
		if sameName(r.Mailbox, "INBOX") {
			return []*folder{{name: "INBOX"}}, nil
		}
		return []*folder{{name: r.Mailbox}}, nil
	}
	listed, err := wait(r.reader, r.reader.List("", r.Mailbox, nil).Collect)
	if err != nil {
		return nil, err
	}
	var folders []*folder
	for _, entry := range listed {
		own, delimiter := r.ownMailbox(), string(entry.Delim)
		if slices.Contains(entry.Attrs, imap.MailboxAttrNoSelect) || slices.Contains(entry.Attrs, imap.MailboxAttrNonExistent) ||
			own != "" && (sameName(entry.Mailbox, own) || strings.HasPrefix(entry.Mailbox, own+delimiter)) {
			continue
		}
		folders = append(folders, &folder{name: entry.Mailbox, path: strings.Split(entry.Mailbox, delimiter)})
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("no mailbox matches %q", r.Mailbox)
	}
	slices.SortFunc(folders, func(a, b *folder) int { return strings.Compare(a.name, b.name) })
	return folders, nil
}

// ownMailbox is where the job writes within the source account, which it must not read.
func (r *run) ownMailbox() string {
	switch {
	case r.Mode == Copy && r.sameAccount():
		return r.Dest
	case r.Mode == Replace || r.Mode == Report && strings.ContainsAny(r.Mailbox, "*%"):
		return r.Backup
	}
	return ""
}

func sameName(a, b string) bool {
	return a == b || strings.EqualFold(a, "INBOX") && strings.EqualFold(b, "INBOX")
}

// targetName returns the mailbox below parent that takes a folder's messages.
func (r *run) targetName(parent string, f *folder) (string, error) {
	if f.path == nil {
		return cmp.Or(parent, f.name), nil
	}
	root, err := wait(r.writer, r.writer.List("", "", nil).Collect)
	if err != nil {
		return "", err
	}
	delimiter := "/"
	if len(root) > 0 && root[0].Delim != 0 {
		delimiter = string(root[0].Delim)
	}
	var levels []string
	if parent != "" {
		levels = append(levels, parent)
	}
	for _, level := range f.path {
		levels = append(levels, strings.ReplaceAll(level, delimiter, "_"))
	}
	return strings.Join(levels, delimiter), nil
}

// settle counts a message and passes it on.
func (r *run) settle(m *mailbox.Message) {
	r.summary.Count(m)
	r.Done(m)
}
