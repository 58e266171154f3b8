package main

import (
	"context"
	"slices"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/embed"
	"github.com/relink/relink/mhtml/mailbox"
)

// partMover embeds and detaches after a message's links have been rewritten.
type partMover struct {
	embed  embedFlags
	detach detachFlags
}

func (p *partMover) isUsed() bool { return p.embed.enabled || p.detach.folder != "" }

// move takes the output of a rewrite of m. Policy to, which may be nil, says how links lead to new parts.
func (p *partMover) move(m *mailbox.Message, rewritten *mhtml.Output, opts mhtml.Options, to mhtml.Policy) (mailbox.Result, error) {
	steps := rewriteSteps{latest: rewritten, opts: opts, result: mailbox.ResultOf(rewritten)}
	switch {
	case p.embed.enabled && p.embed.previews:
		steps.run(func(msg *mhtml.Message) (*mhtml.Output, error) {
			urls, err := embed.RemoteURLs(msg)
			steps.result.Counts.Add(toFetch, len(urls))
			return nil, err
		})
	case p.embed.enabled:
		steps.run(func(msg *mhtml.Message) (*mhtml.Output, error) {
			embedded, err := p.embed.fetcher.Embed(p.embed.ctx, msg)
			if err != nil {
				return nil, err
			}
			reportEmbedded(&steps.result, embedded)
			return embedded.Output, nil
		})
		if to != nil {
			steps.run(func(msg *mhtml.Message) (*mhtml.Output, error) { return msg.Rewrite(to) })
		}
	}
	if p.detach.folder != "" {
		steps.run(func(msg *mhtml.Message) (*mhtml.Output, error) {
			detached, err := embed.Detach(context.Background(), msg, embed.FolderStore(p.detach.folder, p.detach.urlPrefix, m.Perm()))
			if err != nil {
				return nil, err
			}
			steps.result.Counts.Add("detached", detached.Parts)
			return detached.Output, nil
		})
	}
	return steps.result, steps.err
}

// rewriteSteps gives each step the message as the one before left it, and adds up their results.
type rewriteSteps struct {
	latest *mhtml.Output
	opts   mhtml.Options
	result mailbox.Result
	err    error
}

// run does a step, which returns nil if it only looks at the message.
func (s *rewriteSteps) run(step func(*mhtml.Message) (*mhtml.Output, error)) {
	if s.err != nil {
		return
	}
	var msg *mhtml.Message
	msg, s.err = mhtml.Parse(s.latest.Bytes(), &s.opts)
	if s.err != nil {
		return
	}
	var out *mhtml.Output
	out, s.err = step(msg)
	if s.err != nil || out == nil || !out.Changed() {
		return
	}
	s.latest = out
	next := mailbox.ResultOf(s.latest)
	s.result.Output = next.Output
	s.result.Rewritten += next.Rewritten
	for _, warning := range next.Warnings {
		if !slices.Contains(s.result.Warnings, warning) {
			s.result.Warnings = append(s.result.Warnings, warning)
		}
	}
}
