package imapbatch

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

// mail is a message with all that a run must keep.
type mail struct {
	content string
	day     int
	flags   []imap.Flag
}

func (m mail) date() time.Time { return time.Date(2020, 1, m.day, 12, 0, 0, 0, time.UTC) }

func (m mail) String() string {
	return fmt.Sprintf("%d %v %s", m.day, m.flags, sumOf([]byte(m.content))[:6])
}

func linked(subject string) string {
	return "From: " + subject + "@example.org\r\nSubject: " + subject + "\r\n" + At("", "text/html", "<a href=x>"+subject+"</a>\r\n")
}

// samples has twins, a message over 4,096 bytes, and one that another client has marked for removal.
var samples = []mail{
	{linked("twin"), 1, nil},
	{"Subject: plain\r\n\r\nNo links.\r\n", 2, []imap.Flag{imap.FlagDeleted}},
	{Newsletter(8000, 1), 3, []imap.Flag{"$Label1", imap.FlagFlagged, imap.FlagSeen}},
	{linked("twin"), 1, nil},
}

var changing = []mail{samples[0], samples[2], samples[3]}

func rewrittenBy(tb testing.TB, policy mhtml.Policy, mails ...mail) []mail {
	mails = slices.Clone(mails)
	for i := range mails {
		m := &mailbox.Message{Data: []byte(mails[i].content)}
		m.Result, m.Err = mailbox.Rewrite(policy, nil)(m)
		content, err := m.OutputBytes()
		Must(tb, err)
		mails[i].content = string(content)
	}
	return mails
}

func fixed(tb testing.TB, mails ...mail) []mail { return rewrittenBy(tb, mhtml.ToCID, mails...) }

// user is a fresh account, seen through a client of the test's own.
type user struct {
	testing.TB
	account Account
	client  *imapclient.Client
	state   string
}

var users atomic.Int64

func newUser(tb testing.TB, server *Dovecot, inbox ...mail) *user {
	tb.Helper()
	u := &user{TB: tb, account: Account{Address: server.Address, User: fmt.Sprint("user", users.Add(1)), Password: Password}}
	u.loseState()
	var err error
	u.client, err = imapclient.DialInsecure(server.Address, nil)
	Must(tb, err)
	tb.Cleanup(func() { _ = u.client.Close() })
	Must(tb, u.client.Login(u.account.User, Password).Wait())
	u.add("INBOX", inbox...)
	return u
}

func (u *user) loseState() { u.state = filepath.Join(u.TempDir(), "state") }

func (u *user) add(box string, mails ...mail) {
	u.Helper()
	_ = u.client.Create(box, nil).Wait() // It may exist.
	for _, m := range mails {
		command := u.client.Append(box, int64(len(m.content)), &imap.AppendOptions{Flags: m.flags, Time: m.date()})
		_, _ = io.WriteString(command, m.content)
		Must(u, command.Close())
		_, err := command.Wait()
		Must(u, err)
	}
}

func (u *user) list(box string) (mails []mail) {
	u.Helper()
	if selected, err := u.client.Select(box, &imap.SelectOptions{ReadOnly: true}).Wait(); err != nil || selected.NumMessages == 0 {
		return nil
	}
	all, err := u.client.Fetch(imap.SeqSet{{Start: 1}}, &imap.FetchOptions{Flags: true, InternalDate: true, BodySection: wholeBody}).Collect()
	Must(u, err)
	for _, m := range all {
		mails = append(mails, mail{string(bodyOf(m)), m.InternalDate.UTC().YearDay(), storable(m.Flags)})
	}
	return mails
}

func (u *user) expect(box string, want ...mail) {
	u.Helper()
	describe := func(mails []mail) (rows []string) {
		for _, m := range mails {
			rows = append(rows, m.String())
		}
		slices.Sort(rows)
		return rows
	}
	if got, want := describe(u.list(box)), describe(want); !slices.Equal(got, want) {
		u.Errorf("%s holds\n%q, want\n%q", box, got, want)
	}
}

func (u *user) job(mode Mode) Job {
	return Job{Source: u.account, Mode: mode, Dest: "Out", StatePath: u.state, Work: mailbox.Rewrite(mhtml.ToCID, nil), Retries: -1}
}

func (u *user) run(job Job) mailbox.Summary {
	u.Helper()
	summary, err := Run(u.Context(), job)
	Must(u, err)
	return summary
}

// expectDone checks the account after a job on the samples.
func (u *user) expectDone(mode Mode) {
	u.Helper()
	if mode == Replace {
		u.expect("INBOX", fixed(u, samples...)...)
		u.expect(DefaultBackup, changing...)
	} else {
		u.expect("INBOX", samples...)
		u.expect("Out", fixed(u, samples...)...)
	}
}

var literal = regexp.MustCompile(`\{(\d+)\+?\}\r\n$`)

// byCommand returns a relay that shows step each whole command and each response,
// and closes the connection when that returns false. It needs a client that uses LITERAL+.
func byCommand(step func(to io.Writer, text []byte, toServer bool) bool) Relay {
	return func(to io.Writer, from io.Reader, toServer bool) {
		lines := bufio.NewReader(from)
		var text []byte
		for {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			text = append(text, line...)
			if size := literal.FindSubmatch(line); size != nil {
				n, _ := strconv.Atoi(string(size[1]))
				content := make([]byte, n)
				if _, err := io.ReadFull(lines, content); err != nil {
					return
				}
				text = append(text, content...)
				continue
			}
			if !step(to, text, toServer) {
				return
			}
			text = nil
		}
	}
}

func forward(to io.Writer, text []byte) bool {
	_, err := to.Write(text)
	return err == nil
}
