package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/embed"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/rewrite/sanitize"
)

// embedJobs is the default of --jobs under --embed, where a job mostly waits for servers.
const embedJobs = 8

// The labels of counts of URLs.
const (
	notEmbedded = "not embedded" // those that failed
	toFetch     = "to fetch"     // those that a preview leaves alone
)

// embedFlags are the flags that bring remote content into a message.
type embedFlags struct {
	enabled bool
	options embed.Options
	// previews is set for a run that changes nothing, which must not show itself to senders.
	previews bool

	ctx     context.Context
	fetcher *embed.Fetcher // set while a run with --embed is under way
}

func (f *embedFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.enabled, "embed", false, "fetch remote pictures, sheets and fonts into the message (senders can see the fetch)")
	flags.BoolVar(&f.options.AllowPrivate, "embed-private", false, "let --embed reach loopback, private and link-local addresses")
	flags.Var(&flagValue{"DURATION", embed.DefaultTimeout.String(), f.setTimeout}, "embed-timeout", "limit on fetching one URL")
	addSize(cmd, &f.options.MaxFile, "embed-max-file", "10M", "limit on one fetched file")
	addSize(cmd, &f.options.MaxTotal, "embed-max-total", "32M", "limit on the files fetched for one message")
	addCount(cmd, &f.options.MaxCount, "embed-max-count", embed.DefaultMaxCount, "limit on the URLs fetched for one message")
	addCount(cmd, &f.options.MaxPerHost, "embed-per-host", embed.DefaultMaxPerHost, "limit on the requests under way to one host")
}

func (f *embedFlags) setTimeout(text string) error {
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return errors.New("want a duration such as 10s or 2m")
	}
	f.options.Timeout = timeout
	return nil
}

// start prepares a run, and gives jobs its default. The caller must call stop afterwards.
func (f *embedFlags) start(jobs *int) (stop func(), err error) {
	if !f.enabled {
		if f.options != (embed.Options{}) {
			return nil, usagef("the --embed-… flags go with --embed")
		}
		return func() {}, nil
	}
	if *jobs == 0 {
		*jobs = embedJobs
	}
	ctx, cancel := interruptible()
	f.ctx = ctx
	f.fetcher = embed.NewFetcher(&f.options)
	return func() {
		cancel()
		_ = f.fetcher.Close() // At worst a temporary file stays.
	}, nil
}

// forReading returns the message with its remote content, for a command that
// shows or converts it. Links, which may be nil, says where its links lead first.
func (f *embedFlags) forReading(msg *mhtml.Message, links mhtml.Policy, result *mailbox.Result) (*mhtml.Message, error) {
	if !f.enabled {
		return msg, nil
	}
	whole, embedded, err := f.fetcher.EmbedForReading(f.ctx, msg, links)
	if err != nil {
		return nil, err
	}
	reportEmbedded(result, embedded)
	return whole, nil
}

func reportEmbedded(result *mailbox.Result, embedded *embed.Result) {
	result.Counts.Add("embedded", embedded.Parts)
	result.Counts.Add(notEmbedded, len(embedded.Failures))
	for _, failure := range embedded.Failures {
		result.Warnings = append(result.Warnings, "not embedded: "+shortened(failure.URL)+": "+failure.Err.Error())
	}
}

// detachFlags are the flags that move a message's pictures out to a folder.
type detachFlags struct{ folder, urlPrefix string }

func (f *detachFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.folder, "detach", "", "move the parts that pages load to files in `DIR`")
	cmd.Flags().Var(&flagValue{"PREFIX", "", f.setURLPrefix}, "detach-url", "the URL under which that folder is served")
	cmd.MarkFlagsRequiredTogether("detach", "detach-url")
}

func (f *detachFlags) setURLPrefix(text string) error {
	var isWeb bool
	f.urlPrefix, isWeb = sanitize.WebURL(text)
	if !isWeb {
		return errors.New("want a URL such as https://files.example/mail/")
	}
	return nil
}
