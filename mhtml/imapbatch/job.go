package imapbatch

import (
	"cmp"
	"errors"
	"time"

	"github.com/relink/relink/mhtml/imapbatch/internal/session"
	"github.com/relink/relink/mhtml/mailbox"
)

// Mode is what a job does with the rewritten messages.
type Mode uint8

// The modes.
const (
	// Report changes nothing, and uses no state file.
	Report Mode = iota
	// Copy puts every message into Job.Dest, rewritten where there is something to rewrite.
	Copy
	// Export is Copy into a Maildir at Job.ExportDir.
	Export
	// Replace swaps the messages that change, and moves each original to Job.Backup.
	Replace
	// Undo puts back the originals of Replace, with the flags that their replacements have now, and removes those.
	Undo
)

// The defaults of a [Job].
const (
	DefaultBackup  = "relink-originals"
	DefaultTimeout = time.Minute
	DefaultRetries = 6
)

// The labels that a run adds to a message's [mailbox.Counts].
const (
	Copied       = "copied"
	AlreadyThere = "already there"
	Restored     = "restored"
)

// Job describes a run.
type Job struct {
	Source Account
	// Mailbox is a name, or a pattern with IMAP's "*" and "%". The default is INBOX. A pattern
	// matches no backup, and only the user's own mailboxes unless it names another namespace.
	// With a pattern, each mailbox gets one of its own below Dest or ExportDir.
	Mailbox string
	Mode    Mode

	Dest        string   // created if missing; may be empty with DestAccount, to keep the names
	DestAccount *Account // nil for the source's
	// Backup takes the originals of INBOX, and has a mailbox below it for those of each other mailbox.
	Backup    string
	ExportDir string

	// Since and Before select by the day of the internal date, and From by a part of that header.
	Since, Before time.Time
	From          string
	// Shard picks by date, Message-ID and subject. Unlike a UID, these keep
	// identical messages in one shard, which alone can tell how many there are.
	Shard mailbox.Shard

	// Work rewrites a message: see [mailbox.Rewrite]. If it fails, the message is left or copied as it is. Undo needs none.
	Work mailbox.Func
	// Settings describes Work's options. When it changes, Replace looks at every message again.
	Settings string
	// LookAgain, if set, picks the results that Work may improve on, such as one with a picture
	// that could not be fetched. A later Replace looks at those messages again.
	LookAgain func(*mailbox.Result) bool
	// StatePath names the state file. Only one run at a time can hold it.
	StatePath string

	Jobs    int           // messages worked on at once; zero for one per core
	Timeout time.Duration // on a silent server; zero for DefaultTimeout
	Retries int           // reconnections in a row without progress; zero for DefaultRetries, negative for none

	// Found, if set, gets the bytes that are left to do as each mailbox is opened.
	Found func(bytes int64)
	// DoneBefore, if set, gets for each mailbox the number of selected messages that earlier runs have done.
	DoneBefore func(messages int)
	// Done, if set, sees each other message once its fate is settled, one at a time and without
	// its Data.
	Done func(*mailbox.Outcome)
	// Notice, if set, gets news that concerns no one message, such as a reconnection.
	Notice func(string)
}

// Errors that a run can wrap.
var (
	ErrLogin         = session.ErrLogin
	ErrQuota         = session.ErrQuota
	ErrTooLarge      = session.ErrTooLarge
	ErrVanished      = errors.New("another client removed the message meanwhile")
	ErrUnsafeReplace = errors.New("this server cannot replace messages safely")
	ErrStateInUse    = errors.New("another run is using the state file")
)

func (j Job) withDefaults() (*Job, error) {
	j.Mailbox = cmp.Or(j.Mailbox, session.Inbox)
	j.Backup = cmp.Or(j.Backup, DefaultBackup)
	j.Timeout = cmp.Or(j.Timeout, DefaultTimeout)
	j.Retries = cmp.Or(j.Retries, DefaultRetries)
	if j.DestAccount == nil || j.Mode != Copy {
		j.DestAccount = &j.Source
	}
	if j.LookAgain == nil {
		j.LookAgain = func(*mailbox.Result) bool { return false }
	}
	if j.Found == nil {
		j.Found = func(int64) {}
	}
	if j.DoneBefore == nil {
		j.DoneBefore = func(int) {}
	}
	if j.Done == nil {
		j.Done = func(*mailbox.Outcome) {}
	}
	if j.Notice == nil {
		j.Notice = func(string) {}
	}
	switch {
	case j.Work == nil && j.Mode != Undo:
		return nil, errors.New("the job has no Work")
	case j.Mode != Report && j.StatePath == "":
		return nil, errors.New("the job has no StatePath")
	case j.Mode == Copy && j.Dest == "" && j.sameAccount(), j.Mode == Export && j.ExportDir == "":
		return nil, errors.New("the job names no destination")
	}
	return &j, nil
}

func (j *Job) sameAccount() bool { return j.DestAccount.String() == j.Source.String() }

// changesSource reports whether the job takes messages out of the mailboxes that it reads.
func (j *Job) changesSource() bool { return j.Mode == Replace || j.Mode == Undo }
