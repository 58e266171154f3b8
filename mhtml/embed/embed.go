package embed

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/walk"
	"github.com/relink/relink/rewrite"
)

// Result is a message after [Fetcher.Embed] or [Detach].
type Result struct {
	// Output is the message with the changes made. If there are none it is the input.
	*mhtml.Output
	// Parts counts the parts that were added, or stored.
	Parts int
	// Failures lists, once each, the URLs that stay remote although a page needs them.
	Failures []Failure
}

// Failure is a URL that was not embedded.
type Failure struct {
	URL string
	Err error
}

// Embed adds to a message the remote pictures, style sheets and fonts that its
// pages load, and what those sheets load. Each becomes a part of the page's
// multipart/related, which is made if need be, with its URL as Content-Location.
// Mail clients also need cid: URLs: parse the result, and rewrite it with [mhtml.ToCID].
//
// A URL that fails, or whose answer is not what its place needs, stays as it was.
// The error is that of ctx, of a limit of the message, or [mhtml.ErrReadOnly].
func (f *Fetcher) Embed(ctx context.Context, m *mhtml.Message) (*Result, error) {
	options := m.Options()
	e := &embedding{
		ctx:       ctx,
		fetcher:   f,
		account:   walk.NewAccount(options.MaxNesting, options.MaxOutput),
		resources: map[string]*resource{},
		failed:    map[string]bool{},
	}
	homes, err := e.findHomes(m)
	if err != nil {
		return nil, err
	}
	if err := e.fetchAll(homes, options.MaxNesting); err != nil {
		return nil, err
	}
	editor := m.Edit()
	for _, h := range homes {
		if err := e.addParts(editor, h); err != nil {
			return nil, err
		}
	}
	editor.RewriteLinks(e.spellAsLocation)
	e.result.Output, err = editor.Apply(ctx)
	if err != nil {
		return nil, err
	}
	return &e.result, nil
}

// RemoteURLs returns, once each, the URLs that [Fetcher.Embed] would ask for first. It fetches
// nothing, so it cannot tell what the sheets among them load.
func RemoteURLs(m *mhtml.Message) ([]string, error) {
	e := &embedding{failed: map[string]bool{}}
	homes, err := e.findHomes(m)
	if err != nil {
		return nil, err
	}
	var urls []string
	for _, l := range e.newAmong(loadsIn(homes)) {
		urls = append(urls, l.url)
	}
	return urls, nil
}

// embedding is the work on one message.
type embedding struct {
	ctx     context.Context
	fetcher *Fetcher
	account *walk.Account
	result  Result

	resources map[string]*resource // by URL
	failed    map[string]bool
	asked     int   // URLs
	size      int64 // of the resources
}

// home is where new parts go: a multipart/related, or a page that is to be wrapped in one.
type home struct {
	part  *mhtml.Part
	loads []load
}

func (e *embedding) fail(url string, err error) {
	if !e.failed[url] {
		e.failed[url] = true
		e.result.Failures = append(e.result.Failures, Failure{url, err})
	}
}

func (e *embedding) findHomes(m *mhtml.Message) ([]*home, error) {
	documents, err := m.Documents()
	if err != nil {
		return nil, err
	}
	var homes []*home
	byPart := map[*mhtml.Part]*home{}
	for _, d := range documents {
		loads, err := loadsOf(d)
		if err != nil {
			return nil, err
		}
		part, err := homeOf(d)
		if err != nil {
			for _, l := range loads {
				e.fail(l.url, err)
			}
			continue
		}
		if byPart[part] == nil {
			byPart[part] = &home{part: part}
			homes = append(homes, byPart[part])
		}
		byPart[part].loads = append(byPart[part].loads, loads...)
	}
	return homes, nil
}

func homeOf(d *mhtml.Document) (*mhtml.Part, error) {
	p := d.Part
	switch {
	case p.IsSigned():
		return nil, mhtml.ErrSigned
	case p.InAggregate():
		for p.MediaType != "multipart/related" {
			p = p.Parent
		}
	case d.Syntax == rewrite.SyntaxCSS:
		return nil, errors.New("the sheet that loads it lies outside any multipart/related")
	}
	return p, nil
}

func loadsIn(homes []*home) []load {
	var loads []load
	for _, h := range homes {
		loads = append(loads, h.loads...)
	}
	return loads
}

// fetchAll fetches one level of imports at a time.
func (e *embedding) fetchAll(homes []*home, maxNesting int) error {
	level := loadsIn(homes)
	for depth := 1; len(level) > 0; depth++ {
		if depth > maxNesting {
			for _, l := range e.newAmong(level) {
				e.fail(l.url, &mhtml.LimitError{Limit: mhtml.NestingLimit, Max: int64(maxNesting)})
			}
			return nil
		}
		var next []load
		// Fetching in batches lets the limit on size stop the rest.
		for batch := range slices.Chunk(e.newAmong(level), maxRequests/2) {
			loads, err := e.fetchBatch(e.withinLimits(batch))
			if err != nil {
				return err
			}
			next = append(next, loads...)
		}
		level = next
	}
	return nil
}

// newAmong returns the loads, once each, that have not been tried.
func (e *embedding) newAmong(loads []load) []load {
	var fresh []load
	seen := map[string]bool{}
	for _, l := range loads {
		if !seen[l.url] && e.resources[l.url] == nil && !e.failed[l.url] {
			fresh = append(fresh, l)
		}
		seen[l.url] = true
	}
	return fresh
}

func (e *embedding) withinLimits(loads []load) []load {
	limits := &e.fetcher.options
	var allowed []load
	for _, l := range loads {
		switch {
		case e.asked >= limits.MaxCount:
			e.fail(l.url, fmt.Errorf("the message loads more than %d URLs (raise the limit with --embed-max-count or Options.MaxCount)", limits.MaxCount))
		case e.size > limits.MaxTotal:
			e.fail(l.url, e.errTooMuch())
		default:
			e.asked++
			allowed = append(allowed, l)
		}
	}
	return allowed
}

func (e *embedding) errTooMuch() error {
	const text = "the message would grow by more than %d bytes (raise the limit with --embed-max-total or Options.MaxTotal)"
	return fmt.Errorf(text, e.fetcher.options.MaxTotal)
}

// fetchBatch fetches some loads at once, and returns what the sheets among them load.
func (e *embedding) fetchBatch(loads []load) ([]load, error) {
	answers := make([]*answer, len(loads))
	var group errgroup.Group
	for i, l := range loads {
		group.Go(func() (err error) {
			answers[i], err = e.fetcher.get(e.ctx, l.url)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var next []load
	for i, l := range loads {
		r, err := e.accept(l, answers[i])
		if err != nil {
			e.fail(l.url, err)
			continue
		}
		e.resources[l.url] = r
		next = append(next, r.loads...)
	}
	return next, nil
}

func (e *embedding) accept(l load, a *answer) (*resource, error) {
	if a.err != nil {
		return nil, a.err
	}
	e.size += a.size
	if e.size > e.fetcher.options.MaxTotal {
		return nil, e.errTooMuch()
	}
	return newResource(l, a)
}

// addParts gives a home each resource that its pages need, directly or through a sheet.
func (e *embedding) addParts(editor *mhtml.Editor, h *home) error {
	var drafts []*mhtml.Draft
	imports := walk.New[string, struct{}](e.account)
	var add func(loads []load)
	add = func(loads []load) {
		for _, l := range loads {
			r := e.resources[l.url]
			if r == nil {
				continue
			}
			// The depth was bounded as they were fetched.
			imports.Queue(l.url, rewrite.Other, func() error {
				drafts = append(drafts, r.draft)
				add(r.loads)
				return imports.Spend(int64(len(r.draft.Body)))
			})
		}
	}
	add(h.loads)
	if err := imports.Finish(); err != nil {
		return err
	}
	e.result.Parts += len(drafts)
	if h.part.IsLeaf() && len(drafts) > 0 {
		editor.Wrap(h.part, "related", drafts...)
		return nil
	}
	for _, d := range drafts {
		editor.Append(h.part, d)
	}
	return nil
}

// spellAsLocation is the policy that makes a link equal to its new part's
// location, where it has no scheme or holds what a header cannot.
func (e *embedding) spellAsLocation(l *mhtml.Link) (string, bool) {
	load, ok := remoteLoad(l.Ref)
	if !ok || l.Target != nil || e.resources[load.url] == nil {
		return "", false
	}
	url := withFragmentOf(l.URL, load.url)
	return url, url != l.URL
}
