package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/relink/relink/mhtml/mailbox"
)

// barDelay keeps the bar, and the walk that sizes it, out of short runs.
const barDelay = 300 * time.Millisecond

// progress prints each message's warnings and errors, and on a terminal a bar.
type progress struct {
	total      func() int64
	wantsBar   bool
	started    time.Time
	done       int64
	sawMailbox bool

	display *mpb.Progress
	bar     *mpb.Bar
	out     io.Writer
}

func newProgress(total func() int64, allowBar bool) *progress {
	return &progress{total: total, wantsBar: allowBar && isTerminal(os.Stderr), started: time.Now(), out: os.Stderr}
}

func (p *progress) report(m *mailbox.Message) {
	p.done, p.sawMailbox = p.done+m.Size, p.sawMailbox || m.Number > 0
	if p.wantsBar && p.bar == nil && !m.Alone() && time.Since(p.started) > barDelay {
		p.showBar()
	}
	if p.bar != nil {
		p.bar.SetCurrent(p.done)
	}
	if err := m.Err; err != nil {
		if failure := (&fs.PathError{}); errors.As(err, &failure) && failure.Path == m.Name {
			err = failure.Err
		}
		p.print(m.Name + ": " + err.Error())
		return
	}
	var lines []string
	for _, warning := range m.Warnings {
		lines = append(lines, m.Name+": warning: "+warning)
	}
	p.print(lines...)
}

func (p *progress) print(lines ...string) {
	var text []byte
	for _, line := range lines {
		text = append(append(append(text, "relink: "...), printable(line)...), '\n')
	}
	if len(text) > 0 {
		_, _ = p.out.Write(text) // There is nowhere else to say so.
	}
}

func (p *progress) showBar() {
	total := p.total()
	figures := []decor.Decorator{decor.NewAverageSpeed(decor.SizeB1000(0), " % .0f", p.started)}
	amount := decor.Current(decor.SizeB1000(0), "% .1f ")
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

func (p *progress) finish() {
	if p.bar != nil {
		p.bar.SetTotal(-1, true)
		p.display.Wait()
	}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// printSummary leaves out the counts of changes where there are no words for them.
func printSummary(s mailbox.Summary, changed, rewritten string) {
	text := plural(s.Messages, "message") + ": "
	if changed != "" {
		text += fmt.Sprintf("%d %s, %s %s, ", s.Changed, changed, plural(s.Rewritten, "link"), rewritten)
	}
	fmt.Fprintf(os.Stderr, "%s%d dangling, %d failed\n", text, s.Dangling, s.Failed)
}
