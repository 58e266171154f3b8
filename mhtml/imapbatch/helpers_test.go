package imapbatch

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"golang.org/x/sync/errgroup"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

// sample is a message with all that a run must keep.
type sample struct {
	content string
	day     int
	flags   []imap.Flag
}

func (s sample) date() time.Time { return time.Date(2020, 1, s.day, 12, 0, 0, 0, time.UTC) }

func (s sample) String() string {
	return fmt.Sprintf("%d %v %s", s.day, s.flags, sumOf([]byte(s.content))[:6])
}

func (s sample) with(flags ...imap.Flag) sample {
	s.flags = flags
	return s
}

// linked returns a message with one link to rewrite, and no Message-ID.
func linked(subject string) string {
	return "From: " + subject + "@example.org\r\nSubject: " + subject + "\r\n" + At("", "text/html", "<a href=x>"+subject+"</a>\r\n")
}

// numbered returns messages with a Message-ID and one link each, three to a date.
func numbered(count int) (list []sample) {
	for i := range count {
		list = append(list, sample{fmt.Sprintf("Message-ID: <%d@example.org>\r\n", i) + linked(fmt.Sprint("m", i)), 1 + i/3, nil})
	}
	return list
}

// samples has twins, a message over 4,096 bytes, and one that another client has marked for removal.
var samples = []sample{
	{linked("twin"), 1, nil},
	{"Subject: plain\r\n\r\nNo links.\r\n", 2, []imap.Flag{imap.FlagDeleted}},
	{Newsletter(8000, 1), 3, []imap.Flag{"$Label1", imap.FlagFlagged, imap.FlagSeen}},
	{linked("twin"), 1, nil},
}

var changing = []sample{samples[0], samples[2], samples[3]}

func rewrittenBy(tb testing.TB, policy mhtml.Policy, list ...sample) []sample {
	list = slices.Clone(list)
	for i := range list {
		msg, err := mhtml.Parse([]byte(list[i].content), nil)
		Must(tb, err)
		out, err := msg.Rewrite(policy)
		Must(tb, err)
		list[i].content = string(out.Bytes())
	}
	return list
}

func fixed(tb testing.TB, list ...sample) []sample { return rewrittenBy(tb, mhtml.ToCID, list...) }

// moving is a second policy, which changes what the first has written.
func moving(tb testing.TB) mhtml.Policy {
	policy, err := mhtml.Map(mhtml.Mapping{Old: "example.org", New: "new.example"})
	Must(tb, err)
	return policy
}

func withPolicy(job Job, policy mhtml.Policy) Job {
	job.Work = mailbox.Rewrite(policy, nil)
	job.Settings = "another policy"
	return job
}

// scenarios are tests that need a server, by name.
type scenarios map[string]func(*testing.T, *IMAPServer)

// runOn runs more at once than there are cores, as they mostly wait.
func (s scenarios) runOn(t *testing.T, server *IMAPServer) {
	var running errgroup.Group
	running.SetLimit(8)
	for name, scenario := range s {
		running.Go(func() error {
			t.Run(name, func(t *testing.T) { scenario(t, server) })
			return nil
		})
	}
	Must(t, running.Wait())
}

func (s scenarios) runOnDovecotAndCyrus(t *testing.T) {
	t.Run("Dovecot", func(t *testing.T) { s.runOn(t, NewDovecot(t, "")) })
	t.Run("Cyrus", func(t *testing.T) { s.runOn(t, NewCyrus(t, "")) })
}

// user is a fresh account, seen through a client of the test's own.
type user struct {
	testing.TB
	server    *IMAPServer
	account   Account
	client    *imapclient.Client
	delimiter string
	state     string
}

var users atomic.Int64

func newUser(tb testing.TB, server *IMAPServer, inbox ...sample) *user {
	tb.Helper()
	u := logIn(tb, server, fmt.Sprint("user", users.Add(1)))
	u.add("INBOX", inbox...)
	return u
}

func logIn(tb testing.TB, server *IMAPServer, name string) *user {
	tb.Helper()
	client, err := imapclient.DialInsecure(server.Address, nil)
	Must(tb, err)
	tb.Cleanup(func() { _ = client.Close() })
	Must(tb, client.Login(name, Password).Wait())
	root, err := client.List("", "", nil).Collect()
	Must(tb, err)
	u := &user{TB: tb, server: server, client: client, delimiter: string(root[0].Delim)}
	u.account = Account{Address: server.Address, User: name, Password: Password}
	u.loseState()
	return u
}

// name turns a path with slashes into a name on the server.
func (u *user) name(path string) string { return strings.ReplaceAll(path, "/", u.delimiter) }

func (u *user) loseState() { u.state = filepath.Join(u.TempDir(), "state") }

// through sends the user's jobs through a relay.
func (u *user) through(relay Relay) { u.account.Address = NewProxy(u, u.server.Address, relay) }

func (u *user) add(box string, list ...sample) {
	u.Helper()
	_ = u.client.Create(u.name(box), nil).Wait() // It may exist.
	for _, s := range list {
		command := u.client.Append(u.name(box), int64(len(s.content)), &imap.AppendOptions{Flags: s.flags, Time: s.date()})
		_, _ = io.WriteString(command, s.content) // Close reports a failure.
		Must(u, command.Close())
		_, err := command.Wait()
		Must(u, err)
	}
}

// flag adds a flag to the message at a position.
func (u *user) flag(box string, position uint32, flag imap.Flag) {
	_, err := u.client.Select(u.name(box), nil).Wait()
	Must(u, err)
	Must(u, u.client.Store(imap.SeqSetNum(position), &imap.StoreFlags{Op: imap.StoreFlagsAdd, Flags: []imap.Flag{flag}}, nil).Close())
}

// remove expunges the message at a position in INBOX, and any that are marked as deleted.
func (u *user) remove(position uint32) {
	u.flag("INBOX", position, imap.FlagDeleted)
	Must(u, u.client.Expunge().Close())
}

func (u *user) list(box string) (list []sample) {
	u.Helper()
	selected, err := u.client.Select(u.name(box), &imap.SelectOptions{ReadOnly: true}).Wait()
	if errors.As(err, new(*imap.Error)) {
		return nil
	}
	Must(u, err)
	if selected.NumMessages == 0 {
		return nil
	}
	options := &imap.FetchOptions{Flags: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{{Peek: true}}}
	all, err := u.client.Fetch(imap.SeqSet{{Start: 1}}, options).Collect()
	Must(u, err)
	for _, m := range all {
		flags := slices.DeleteFunc(m.Flags, func(flag imap.Flag) bool { return flag == `\Recent` })
		slices.Sort(flags)
		list = append(list, sample{string(m.BodySection[0].Bytes), m.InternalDate.UTC().YearDay(), flags})
	}
	return list
}

func rows(list []sample) (rows []string) {
	for _, s := range list {
		rows = append(rows, s.String())
	}
	return rows
}

// expect checks what a mailbox holds, in any order.
func (u *user) expect(box string, want ...sample) {
	u.Helper()
	gotRows := slices.Sorted(slices.Values(rows(u.list(box))))
	wantRows := slices.Sorted(slices.Values(rows(want)))
	if !slices.Equal(gotRows, wantRows) {
		u.Errorf("%s holds\n%q, want\n%q", box, gotRows, wantRows)
	}
}

func (u *user) expectInOrder(box string, want ...sample) {
	u.Helper()
	if got := rows(u.list(box)); !slices.Equal(got, rows(want)) {
		u.Errorf("%s holds\n%q, want in this order\n%q", box, got, rows(want))
	}
}

func (u *user) job(mode Mode) Job {
	return Job{Source: u.account, Mode: mode, Dest: "Out", StatePath: u.state, Work: mailbox.Rewrite(mhtml.ToCID, nil), Retries: -1}
}

// jobOn is job for another mailbox than INBOX, or a pattern.
func (u *user) jobOn(box string, mode Mode) Job {
	job := u.job(mode)
	job.Mailbox = u.name(box)
	return job
}

// report is all that a run has said.
type report struct {
	mailbox.Summary
	err      error
	counts   mailbox.Counts
	failures error
	text     string // notices, warnings and the names of failed messages
}

func (u *user) try(job Job) *report {
	r := &report{}
	job.Notice = func(text string) { r.text += text + "\n" }
	job.DoneBefore = func(messages int) { r.counts.Add("done before", messages) }
	job.Done = func(o *mailbox.Outcome) {
		r.counts.AddAll(o.Counts)
		if o.Err != nil {
			r.failures = errors.Join(r.failures, o.Err)
			r.text += o.Name + ": " + o.Err.Error() + "\n"
		}
		for _, warning := range o.Warnings {
			r.text += o.Name + ": " + warning + "\n"
		}
	}
	r.Summary, r.err = Run(u.Context(), job)
	return r
}

func (u *user) run(job Job) *report {
	u.Helper()
	r := u.try(job)
	if r.err != nil {
		u.Fatalf("%v\n%s", r.err, r.text)
	}
	return r
}

// expectDone checks the account after a job on the samples.
func (u *user) expectDone(mode Mode) {
	u.Helper()
	switch mode {
	case Replace:
		u.expect("INBOX", fixed(u, samples...)...)
		u.expect(DefaultBackup, changing...)
	case Undo:
		u.expect("INBOX", samples...)
		u.expect(DefaultBackup)
	default:
		u.expect("INBOX", samples...)
		u.expect("Out", fixed(u, samples...)...)
	}
}
