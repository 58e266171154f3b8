package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/relink/relink/mhtml/mailbox"
)

// barDelay keeps the bar, and the walk that sizes it, out of short runs.
const barDelay = 300 * time.Millisecond

// warningsShown is how many warnings of one kind are printed before the rest are only counted.
const warningsShown = 3

// progress prints errors, warnings and the summary, and on a terminal a bar.
type progress struct {
	total    func() int64 // the bytes to do
	quiet    bool         // print only errors
	wantsBar bool
	started  time.Time

	done       int64 // bytes
	sawMailbox bool
	counts     mailbox.Counts
	warnings   mailbox.Counts // by kind

	display *mpb.Progress
	bar     *mpb.Bar
	out     io.Writer // standard error, or the lines above the bar
}

func (f *batchFlags) newProgress(total func() int64, allowBar bool) *progress {
	return &progress{
		total:    total,
		quiet:    f.quiet,
		wantsBar: allowBar && !f.quiet && isTerminal(os.Stderr),
		started:  time.Now(),
		out:      os.Stderr,
	}
}

// add takes note of a message that is done.
func (p *progress) add(o *mailbox.Outcome) {
	p.done += o.Size
	if o.Number > 0 || o.Skipped {
		p.sawMailbox = true
	}
	if p.wantsBar && p.bar == nil && !o.Alone() && time.Since(p.started) > barDelay {
		p.showBar()
	}
	if p.bar != nil {
		p.bar.SetCurrent(p.done)
	}
	if o.Err != nil {
		p.print(o.Name + ": " + withoutPath(o.Err, o.Name).Error())
		return
	}
	p.counts.AddAll(o.Counts)
	for _, warning := range o.Warnings {
		if o.Alone() { // With one message there is room for every detail.
			p.warnOfKind(o.Name, warning, warning)
		} else {
			p.warn(o.Name, warning)
		}
	}
}

// withoutPath keeps an error from repeating the name that is printed before it.
func withoutPath(err error, path string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == path {
		return failure.Err
	}
	return err
}

// warn prints a warning, unless there have been many of its kind, which is its text up to a colon.
func (p *progress) warn(name, warning string) {
	kind, _, _ := strings.Cut(warning, ": ")
	p.warnOfKind(name, warning, kind)
}

func (p *progress) warnOfKind(name, warning, kind string) {
	if p.quiet {
		return
	}
	p.warnings.Add(kind, 1)
	if p.warnings[kind] <= warningsShown {
		p.print(name + ": warning: " + warning)
	}
}

func (p *progress) print(line string) {
	_, _ = io.WriteString(p.out, "relink: "+printable(line)+"\n") // There is nowhere else to say so.
}

func (p *progress) showBar() {
	total := p.total()
	amount := decor.Current(decor.SizeB1000(0), "% .1f ")
	figures := []decor.Decorator{decor.NewAverageSpeed(decor.SizeB1000(0), " % .0f", p.started)}
	if total > 0 {
		amount = decor.Counters(decor.SizeB1000(0), "% .1f / % .1f ")
		figures = append(figures, decor.Name(", "), decor.NewAverageETA(decor.ET_STYLE_GO, p.started, nil), decor.Name(" left"))
	}
	p.display = mpb.New(mpb.WithOutput(os.Stderr))
	// A bar that knew its total would end there, and the total of a shard is an estimate.
	p.bar = p.display.AddBar(0, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(amount), mpb.AppendDecorators(figures...))
	p.bar.SetTotal(total, false)
	p.out = p.display
}

func (p *progress) setTotal(total int64) {
	if p.bar != nil {
		p.bar.SetTotal(total, false)
	}
}

// finish removes the bar, and counts the warnings that were not all printed.
func (p *progress) finish() {
	if p.bar != nil {
		p.bar.SetTotal(-1, true)
		p.display.Wait()
		p.out = os.Stderr
	}
	for _, kind := range slices.Sorted(maps.Keys(p.warnings)) {
		if p.warnings[kind] > warningsShown {
			p.print(fmt.Sprintf("warning: %s (%d times, %d shown)", kind, p.warnings[kind], warningsShown))
		}
	}
}

// summarize prints the summary. It leaves out the counts of changes where there are no words for them.
func (p *progress) summarize(s mailbox.Summary, changed, rewritten string) {
	if p.quiet {
		return
	}
	var figures []string
	if changed != "" {
		figures = append(figures, fmt.Sprint(s.Changed, " ", changed), plural(s.Rewritten, "link")+" "+rewritten)
	}
	figures = append(figures, fmt.Sprint(s.Dangling, " dangling"))
	for _, label := range slices.Sorted(maps.Keys(p.counts)) {
		figures = append(figures, fmt.Sprint(p.counts[label], " ", printable(label)))
	}
	figures = append(figures, fmt.Sprint(s.Failed, " failed"))
	fmt.Fprintf(os.Stderr, "%s: %s\n", plural(s.Messages, "message"), strings.Join(figures, ", "))
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
