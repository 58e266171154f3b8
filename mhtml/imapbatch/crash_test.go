package imapbatch

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
)

var changesMailbox = regexp.MustCompile(`^\S+ (CREATE|APPEND|UID STORE|UID MOVE|UID EXPUNGE) `)

// cutAfter passes a number of steps, and then cuts every connection.
// A step is a command, or the answer to one that changes something.
func cutAfter(left *atomic.Int64) Relay {
	var changes sync.Map // by tag
	command := func(unit string) string {
		if left.Add(-1) < 0 {
			return hangUp
		}
		if changesMailbox.MatchString(unit) {
			tag, _, _ := strings.Cut(unit, " ")
			changes.Store(tag, true)
		}
		return unit
	}
	response := func(unit string) string {
		tag, _, _ := strings.Cut(unit, " ")
		if _, isStep := changes.LoadAndDelete(tag); isStep {
			left.Add(-1)
		}
		if left.Load() < 0 {
			return hangUp
		}
		return unit
	}
	return habits(command, response)
}

// stepsToLogIn are those of two sessions, before which nothing can have changed.
const stepsToLogIn = 6

// runWithCut runs a job that is cut after some steps, and then again. It returns the steps that the first run took.
func runWithCut(t *testing.T, server *IMAPServer, mode Mode, steps int64, loseState bool) int64 {
	var left atomic.Int64
	left.Store(math.MaxInt32)
	u := newUser(t, server, samples...)
	u.through(cutAfter(&left))
	if mode == Undo {
		u.run(u.job(Replace))
	}
	left.Store(steps)
	u.try(u.job(mode))
	taken := steps - left.Swap(math.MaxInt32)
	if loseState {
		u.loseState()
		time.Sleep(300 * time.Millisecond) // Nothing tells this run to wait for the server.
	}
	u.run(u.job(mode))
	u.expectDone(mode)
	return taken
}

func TestCutAtEachStep(t *testing.T) {
	t.Parallel()
	server := NewDovecot(t, "")
	cuts := scenarios{}
	for name, mode := range map[string]Mode{"copy": Copy, "replace": Replace, "undo": Undo} {
		total := runWithCut(t, server, mode, math.MaxInt32, false)
		if total < 20 {
			t.Errorf("%s took only %d steps", name, total)
		}
		for steps := int64(stepsToLogIn); steps < total; steps++ {
			cuts[fmt.Sprint(name, " ", steps)] = func(t *testing.T, server *IMAPServer) { runWithCut(t, server, mode, steps, false) }
			if mode != Undo {
				cuts[fmt.Sprint(name, " without state ", steps)] = func(t *testing.T, server *IMAPServer) { runWithCut(t, server, mode, steps, true) }
			}
		}
	}
	cuts.runOn(t, server)
}

func TestInterference(t *testing.T) {
	t.Parallel()
	scenarios{
		"reconnect":           testReconnects,
		"timeout":             testTimeout,
		"late":                testLateAppend,
		"other client":        testOtherClient,
		"missing replacement": testOriginalStaysWithoutItsReplacement,
		"undo half done":      testUndoOfHalfDoneReplace,
	}.runOnDovecotAndCyrus(t)
}

// cutAtFirst returns a habit that hangs up in place of the first unit that holds a text.
func cutAtFirst(text string) func(string) string {
	var done atomic.Bool
	return func(unit string) string {
		if isCommand(unit, text) && !done.Swap(true) {
			return hangUp
		}
		return unit
	}
}

func testReconnects(t *testing.T, server *IMAPServer) {
	for _, mode := range []Mode{Copy, Replace} {
		u := newUser(t, server, samples...)
		u.through(habits(nil, cutAtFirst("[APPENDUID")))
		job := u.job(mode)
		job.Retries = 2
		if got := u.run(job); got.Messages != 4 || got.Changed != 3 || got.Failed != 0 || got.counts["done before"] != 0 {
			t.Errorf("mode %d: got %+v", mode, got)
		}
		u.expectDone(mode)
	}
}

func testTimeout(t *testing.T, server *IMAPServer) {
	var stalled atomic.Bool
	u := newUser(t, server, samples...)
	u.through(habits(func(command string) string {
		if isCommand(command, "BODY.PEEK[]") && !stalled.Swap(true) {
			return ""
		}
		return command
	}, nil))
	job := u.job(Copy)
	job.Timeout = 2 * time.Second
	job.Retries = 3
	if got := u.run(job); !strings.Contains(got.text, "did not answer") {
		t.Errorf("got %q", got.text)
	}
	u.expectDone(Copy)
}

// The server gets an APPEND only after its client has died and a second run has sent the messages again.
func testLateAppend(t *testing.T, server *IMAPServer) {
	for mode, box := range map[Mode]string{Copy: "Out", Replace: "INBOX"} {
		var held atomic.Bool
		release := make(chan struct{})
		u := newUser(t, server, changing...)
		u.through(habits(func(command string) string {
			if isCommand(command, "APPEND") && !held.Swap(true) {
				<-release
			}
			return command
		}, nil))
		job := u.job(mode)
		job.Timeout = time.Second
		for !held.Load() {
			if u.try(job).err == nil {
				t.Fatal("the first run did not fail")
			}
		}
		u.run(u.job(mode))
		close(release)
		for tries := 0; len(u.list(box)) < 2*len(changing); tries++ {
			if tries == 200 {
				t.Fatalf("mode %d: the late messages did not arrive", mode)
			}
			time.Sleep(50 * time.Millisecond)
		}
		u.run(u.job(mode))
		u.expect(box, fixed(t, changing...)...)
	}
}

// before returns a habit that does something once, before the first unit that holds a text is passed on.
func before(text string, action func()) func(string) string {
	action = sync.OnceFunc(action)
	return func(unit string) string {
		if isCommand(unit, text) {
			action()
		}
		return unit
	}
}

// Another client removes one message and flags another, before the fetch or before the swap.
func testOtherClient(t *testing.T, server *IMAPServer) {
	for _, moment := range []string{"BODY.PEEK[]", "APPEND"} {
		u := newUser(t, server, samples[0], samples[2])
		u.through(habits(before(moment, func() {
			u.flag("INBOX", 1, imap.FlagAnswered)
			u.remove(2)
		}), nil))
		if got := u.run(u.job(Replace)); got.Failed != 1 || !errors.Is(got.failures, ErrVanished) {
			t.Errorf("before %s: got %+v", moment, got)
		}
		answered := samples[0].with(imap.FlagAnswered)
		u.expect("INBOX", fixed(t, answered)...)
		u.expect(DefaultBackup, answered)
	}
}

// The server confirms a replacement, which is gone by the time of the swap.
func testOriginalStaysWithoutItsReplacement(t *testing.T, server *IMAPServer) {
	list := numbered(2)
	u := newUser(t, server, list...)
	u.through(habits(nil, before("[APPENDUID", func() { u.remove(3) })))
	if got := u.run(u.job(Replace)); got.Failed != 1 || !errors.Is(got.failures, errNoReplacement) {
		t.Errorf("got %+v", got)
	}
	u.expect("INBOX", list[0], fixed(t, list[1])[0])
	u.expect(DefaultBackup, list[1])
	u.run(u.job(Replace))
	u.expect("INBOX", fixed(t, list...)...)
}

func testUndoOfHalfDoneReplace(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples...)
	u.through(habits(nil, cutAtFirst("[APPENDUID")))
	if u.try(u.job(Replace)).err == nil {
		t.Fatal("the first run did not fail")
	}
	u.run(u.job(Undo))
	u.expectDone(Undo)
}
