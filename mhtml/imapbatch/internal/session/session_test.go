package session

import (
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/emersion/go-imap/v2"
	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
)

// Whole sessions are tested through package imapbatch.

func TestNoPlainTextBeyondLoopback(t *testing.T) {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", NewDovecot(t, "").Address)
	Must(t, err)
	defer conn.Close() //nolint:errcheck // It is a test.
	if _, _, err := secure(t.Context(), conn, Config{Address: "mail.example.org:143"}); !errors.Is(err, errNoTLS) {
		t.Errorf("got %v", err)
	}
}

func TestCancelledAppendStoresNothing(t *testing.T) {
	for name, server := range map[string]*IMAPServer{"Dovecot": NewDovecot(t, ""), "Cyrus": NewCyrus(t, "")} {
		s, err := Open(t.Context(), Config{Address: server.Address, User: "me", Password: Password, Timeout: time.Minute})
		Must(t, err)
		message := &Message{Content: []byte("Subject: a\r\n\r\nb\r\n")}
		messages := []*Message{message, message}
		if _, err := s.AppendAll(Inbox, messages, func() bool { return false }); !errors.Is(err, ErrNotSent) {
			t.Errorf("%s: got %v", name, err)
		}
		uids, err := s.AppendAll(Inbox, messages, func() bool { return true })
		Must(t, err)
		box, err := s.Examine(Inbox)
		Must(t, err)
		stored, err := box.UIDs()
		if err != nil || len(uids) != 2 || !slices.Equal(stored, uids) {
			t.Errorf("%s: appended %v, and found %v, %v", name, uids, stored, err)
		}
		s.Close()
	}
}

func TestRefusals(t *testing.T) {
	for answer, want := range map[string]string{
		"NO [OVERQUOTA] Full":                      "quota",
		"NO Over quota":                            "quota",
		"NO [ALERT] You exceeded your mail quota.": "quota",
		"NO [NONEXISTENT] No mailbox Over quota":   "refused",
		"NO [TOOBIG] No":                           "too large",
		"NO [LIMIT] Mail size is larger than the maximum size allowed": "too large",
		"NO [LIMIT] Too many keywords":                                 "refused",
		"NO [LIMIT] APPEND Rate limit hit.":                            "throttled 0s",
		"NO [LIMIT] Not now":                                           "throttled 0s",
		"BAD User is authenticated but not connected.":                 "throttled 0s",
		"BAD Throttled. Suggested Backoff Time: 2500 milliseconds":     "throttled 2.5s",
		"BAD Suggested Backoff Time: 99999999999999 milliseconds":      "throttled 15m0s",
		"NO [UNAVAILABLE] Later":                                       "temporary",
		"no Invalid header":                                            "refused",
	} {
		_, err := parseAppendAnswer(answer, 1)
		err = classify(err)
		temporary, isTemporary := errors.AsType[*TemporaryError](err)
		got := "refused"
		switch {
		case errors.Is(err, ErrQuota):
			got = "quota"
		case errors.Is(err, ErrTooLarge):
			got = "too large"
		case isTemporary && temporary.Throttled:
			got = fmt.Sprint("throttled ", temporary.Pause)
		case isTemporary:
			got = "temporary"
		}
		if got != want || err == nil || IsUnanswered(err) {
			t.Errorf("%s: got %s, %v", answer, got, err)
		}
	}
}

func TestAppendUIDs(t *testing.T) {
	for answer, want := range map[string][]imap.UID{
		"OK [APPENDUID 14 1:3] done":          {1, 2, 3},
		"ok [appenduid 14 9,5:4]":             {9, 4, 5},
		"OK [APPENDUID 14 1:2] too few":       {0, 0, 0},
		"OK [APPENDUID 14 1:4294967295] many": {0, 0, 0},
		"OK":                                  {0, 0, 0},
	} {
		got, err := parseAppendAnswer(answer, 3)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", answer, got, err)
		}
	}
}

func TestEncodeMailboxName(t *testing.T) {
	for name, want := range map[string]string{
		"~peter/mail/台北/日本語": "~peter/mail/&U,BTFw-/&ZeVnLIqe-", // RFC 3501 section 5.1.3
		"R&D":                "R&-D",
		"a\r\nA9 LOGOUT":     "a&AA0ACg-A9 LOGOUT",
	} {
		if got := encodeMailboxName(name, false); got != want {
			t.Errorf("%q became %q", name, got)
		}
	}
}

func passedOn(fromServer string) string {
	isAppends := func(line []byte) bool { return strings.HasPrefix(string(line), "A1 ") }
	responses := newResponseReader(iotest.OneByteReader(strings.NewReader(fromServer)), isAppends)
	passed, _ := io.ReadAll(responses) // Input that is cut off ends it early.
	return string(passed)
}

func TestResponses(t *testing.T) {
	for sent, want := range map[string]string{
		"A1 OK done\r\nT1 OK ends in {2}\r\nA1 OK\r\n":                      "T1 OK ends in {2}\r\n",
		"* 1 FETCH (FLAGS (UID 5) BODY[] {7}\r\nUID 8\r\n UID 9)\r\n":       "* 1 FETCH (UID 9 FLAGS (UID 5) BODY[] {7}\r\nUID 8\r\n UID 9)\r\n",
		"* OK [PERMANENTFLAGS (a]b \\Seen \\*)] ok\r\n":                     "* OK [PERMANENTFLAGS (a\xff5db \\Seen \\*)] ok\r\n",
		"* 1 FETCH (UID 9 BODY[] {1}\r\nx FLAGS (a]))\r\n":                  "* 1 FETCH (UID 9 BODY[] {1}\r\nx FLAGS (a\xff5d))\r\n",
		"* CAPABILITY IMAP4rev2 IMAP4rev1\r\n":                              "* CAPABILITY NAMESPACE UIDPLUS MOVE LITERAL- SASL-IR IMAP4rev1\r\n",
		"* LIST () \"/\" \"FLAGS (a]) CAPABILITY IMAP4rev1 IMAP4rev2\"\r\n": "* LIST () \"/\" \"FLAGS (a]) CAPABILITY IMAP4rev1 IMAP4rev2\"\r\n",
	} {
		if got := passedOn(sent); got != want {
			t.Errorf("%q became %q", sent, got)
		}
	}
}

// FuzzResponses checks that nothing in a message passes for a response.
func FuzzResponses(f *testing.F) {
	f.Add("A1 OK done\r\n* BYE\r\n* FLAGS (a])\r\n* 2 FETCH (BODY[] {5}\r\n")
	f.Fuzz(func(t *testing.T, message string) {
		if !regexp.MustCompile(`\{\d{7}`).MatchString(message) { // That would only be slow.
			passedOn(message) // It must not panic.
		}
		body := fmt.Sprintf("BODY[] {%d}\r\n%s", len(message), message)
		for sent, want := range map[string]string{"UID 9 " + body: "UID 9 " + body, body + " UID 9": "UID 9 " + body + " UID 9"} {
			if got := passedOn("* 1 FETCH (" + sent + ")\r\nA1 OK\r\n"); got != "* 1 FETCH ("+want+")\r\n" {
				t.Errorf("got %q", got)
			}
		}
	})
}

func FuzzAppendAnswer(f *testing.F) {
	f.Add("OK [APPENDUID 14 1:2,7] done")
	f.Add("BAD [LIMIT] Suggested Backoff Time: 20 milliseconds")
	f.Fuzz(func(t *testing.T, answer string) {
		uids, err := parseAppendAnswer(answer, 3)
		if (classify(err) == nil) != (len(uids) == 3) {
			t.Errorf("got %v, %v", uids, err)
		}
	})
}

func TestKeywordsSurviveEscaping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keyword := imap.Flag(rapid.SliceOfN(rapid.Byte(), 1, 8).Draw(t, "keyword"))
		if got := unescapeKeyword(imap.Flag(escapeKeyword(keyword))); got != keyword {
			t.Fatalf("got %q", got)
		}
	})
}

func TestSplitCoversEachUIDOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &Session{messageLimit: rapid.IntRange(0, 9).Draw(t, "limit")}
		step := imap.UID(rapid.IntRange(1, 2).Draw(t, "step"))
		var uids []imap.UID
		for i := range imap.UID(rapid.IntRange(0, 3*rangesPerCommand).Draw(t, "count")) {
			uids = append(uids, 1+i*step)
		}
		groups := s.split(uids)
		for _, group := range groups {
			if len(imap.UIDSetNum(group...)) > rangesPerCommand || s.messageLimit > 0 && len(group) > s.messageLimit {
				t.Fatalf("a group has %d UIDs", len(group))
			}
		}
		if !slices.Equal(slices.Concat(groups...), uids) {
			t.Fatalf("got %v", groups)
		}
	})
}
