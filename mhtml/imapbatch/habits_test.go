package imapbatch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/imapbatch/internal/session"
)

// TestHabits gives Dovecot the ways that users report of other servers.
func TestHabits(t *testing.T) {
	t.Parallel()
	scenarios{
		"uid last":           testUIDAfterTheBody,
		"rev2":               testOfferOfRev2,
		"brackets":           testKeywordWithBracket,
		"altered":            testServerAltersMessages,
		"no appenduid":       testTwinsWhereAppendGivesNoUID,
		"message limit":      testMessageLimit,
		"hidden messages":    testUnreachableMessages,
		"throttled":          testThrottling,
		"quota":              testQuotaWithoutCode,
		"refuses all":        testServerRefusesEverything,
		"refuses one":        testRefusedBatchIsRetriedInOrder,
		"bye":                testByeTextIsKept,
		"bad mailbox":        testUnreadableMailbox,
		"bad message":        testUnreadableMessage,
		"poisonous message":  testMessageThatCostsTheConnection,
		"backup is refused":  testReplacementsAreTakenBack,
		"spare is kept away": testServerRefusesThirdConnection,
	}.runOn(t, NewDovecot(t, ""))
}

var uidFirst = regexp.MustCompile(`(?s)^(\* \d+ FETCH \()(UID \d+) (.*BODY\[.*)\)\r\n$`)

func putUIDLast(response string) string { return uidFirst.ReplaceAllString(response, "$1$3 $2)\r\n") }

func testUIDAfterTheBody(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples...)
	u.through(habits(nil, putUIDLast))
	for _, mode := range []Mode{Copy, Replace, Undo} {
		u.run(u.job(mode))
		u.expectDone(mode)
	}
}

func testOfferOfRev2(t *testing.T, server *IMAPServer) {
	message := sample{"From: =?utf-8?q?J=C3=BCrgen?= <j@example.org>\r\nSubject: a\r\n\r\nb\r\n", 1, nil}
	u := newUser(t, server)
	u.add("Entwürfe", message, samples[0])
	u.through(habits(nil, func(response string) string { return withCapability(response, "IMAP4rev2") }))
	job := u.jobOn("Entwürfe", Copy)
	job.Dest = `Geändert "R&D"`
	job.From = "Jürgen"
	u.run(job)
	u.expect(job.Dest, message)
}

// Dovecot stores the keyword as Odd-1. The relay shows it with brackets, and may take it so.
func testKeywordWithBracket(t *testing.T, server *IMAPServer) {
	message := samples[0].with("Odd-1", imap.FlagSeen)
	for _, takesIt := range []bool{true, false} {
		u := newUser(t, server, message)
		u.through(habits(func(command string) string {
			if takesIt {
				return strings.ReplaceAll(command, "[Odd]/1", "Odd-1")
			}
			return command
		}, func(response string) string { return strings.ReplaceAll(response, "Odd-1", "[Odd]/1") }))
		got := u.run(u.job(Replace))
		want := message
		if !takesIt {
			want = message.with(imap.FlagSeen)
		}
		u.expect("INBOX", fixed(t, want)...)
		if takesIt == strings.Contains(got.text, "cannot store a flag: [Odd]/1") {
			t.Errorf("got %q", got.text)
		}
	}
}

// rebuild changes a message as Exchange is reported to.
func rebuild(message string) string {
	if !strings.Contains(message, "Message-ID") {
		message = fmt.Sprintf("Message-ID: <%d@server.example>\r\n", time.Now().UnixNano()) + message
	}
	return "X-Stored: yes\r\n" + strings.NewReplacer(
		"=_0", "--other0",
		"Subject: twin", "Subject: =?utf-8?q?twin?=",
		"<a href", `<meta http-equiv="Content-Type" content="text/html; charset=utf-8">`+"\r\n<a href",
	).Replace(message)
}

func testServerAltersMessages(t *testing.T, server *IMAPServer) {
	list := slices.Concat(changing, numbered(3))
	for mode, box := range map[Mode]string{Copy: "Out", Replace: "INBOX"} {
		for _, loseState := range []bool{false, true} {
			u := newUser(t, server, list...)
			u.through(habits(altering(rebuild), cutAtFirst("[APPENDUID")))
			if u.try(u.job(mode)).err == nil {
				t.Fatal("the first run did not fail")
			}
			if loseState {
				u.loseState()
			}
			for range 2 {
				u.run(u.job(mode))
				if got := u.list(box); len(got) != len(list) {
					t.Errorf("mode %d, state lost %t: %s holds %v", mode, loseState, box, got)
				}
			}
			u.run(u.job(Undo))
			u.expect("INBOX", list...)
		}
	}
}

func testTwinsWhereAppendGivesNoUID(t *testing.T, server *IMAPServer) {
	u := newUser(t, server, samples[:3]...)
	u.through(habits(nil, func(response string) string { return strings.Replace(response, "[APPENDUID", "[X", 1) }))
	u.run(u.job(Copy))
	u.add("INBOX", samples[3])
	u.run(u.job(Copy))
	u.expectDone(Copy)
}

// newestOnly cuts the answer to a search down to its highest UIDs.
func newestOnly(response string, keep func(uids []string) []string) string {
	if uids, ok := strings.CutPrefix(response, "* SEARCH "); ok {
		return strings.TrimSpace("* SEARCH "+strings.Join(keep(strings.Fields(uids)), " ")) + "\r\n"
	}
	return response
}

func testMessageLimit(t *testing.T, server *IMAPServer) {
	const limit = 7
	uidSet := regexp.MustCompile(`^\S+ UID (?:FETCH|STORE|MOVE|EXPUNGE|SEARCH UID) ([\d:,]+)`)
	list := numbered(30)
	u := newUser(t, server, list...)
	u.through(habits(func(command string) string {
		count := strings.Count(command, "Subject: m")
		// Only the search that pages may cover more.
		if match := uidSet.FindStringSubmatch(command); match != nil && (!isCommand(command, "SEARCH") || isCommand(command, "FROM")) {
			count = countUIDs(match[1])
		}
		if count > limit {
			t.Errorf("%.60q covers %d messages", command, count)
		}
		return command
	}, func(response string) string {
		response = withCapability(response, fmt.Sprint("MESSAGELIMIT=", limit))
		return newestOnly(response, func(uids []string) []string { return uids[max(0, len(uids)-limit):] })
	}))
	for range 2 {
		job := u.job(Copy)
		job.From = "example.org"
		u.run(job)
		u.expectInOrder("Out", fixed(t, list...)...)
		u.loseState()
	}
	u.run(u.job(Replace))
	u.expect(DefaultBackup, list...)
	u.run(u.job(Undo))
	u.expect("INBOX", list...)
}

func countUIDs(set string) (count int) {
	for span := range strings.SplitSeq(set, ",") {
		var first, last int
		if n, _ := fmt.Sscanf(span, "%d:%d", &first, &last); n == 2 {
			count += last - first
		}
		count++
	}
	return count
}

func testUnreachableMessages(t *testing.T, server *IMAPServer) {
	list := numbered(5)
	u := newUser(t, server, list...)
	u.through(habits(nil, func(response string) string {
		return newestOnly(response, func(uids []string) []string {
			return slices.DeleteFunc(uids, func(uid string) bool { return uid <= "2" })
		})
	}))
	got := u.try(u.job(Copy))
	if unreachable, ok := errors.AsType[*session.UnreachableError](got.err); !ok || unreachable.Count != 5 || unreachable.Listed != 3 {
		t.Errorf("got %v", got.err)
	}
	u.expect("Out", fixed(t, list[2:]...)...)
}

func testThrottling(t *testing.T, server *IMAPServer) {
	for _, command := range []string{"APPEND", "BODY.PEEK[]", "EXAMINE", "AUTHENTICATE"} {
		list := numbered(30)
		u := newUser(t, server, list...)
		throttled := false
		u.through(answering(func(unit string) string {
			if throttled || !isCommand(unit, command) {
				return ""
			}
			throttled = true
			return "TAG BAD Request is throttled. Suggested Backoff Time: 400 milliseconds\r\n"
		}))
		job := u.job(Copy)
		job.Retries = 1
		if got := u.run(job); !strings.Contains(got.text, "trying again in 400ms") || got.Failed != 0 {
			t.Errorf("%s: got %+v", command, got)
		}
		u.expectInOrder("Out", fixed(t, list...)...)
	}
}

// refusingAppends answers each APPEND that holds a text, and counts the messages in them.
func refusingAppends(text, answer string, sent *atomic.Int64) Relay {
	return answering(func(command string) string {
		if !isCommand(command, "APPEND") || !strings.Contains(command, text) {
			return ""
		}
		sent.Add(int64(strings.Count(command, "Subject: m")))
		return answer
	})
}

func testQuotaWithoutCode(t *testing.T, server *IMAPServer) {
	var sent atomic.Int64
	u := newUser(t, server, numbered(90)...)
	u.add("Later", numbered(1)...)
	u.through(refusingAppends("", "TAG NO [ALERT] You exceeded your mail quota.\r\n", &sent))
	if got := u.try(u.jobOn("*", Copy)); !errors.Is(got.err, ErrQuota) || got.Failed != 0 || sent.Load() > 2*firstBatchMessages {
		t.Errorf("got %+v after %d messages", got, sent.Load())
	}
}

// Each run gives up after a while, yet gets further than the one before.
func testServerRefusesEverything(t *testing.T, server *IMAPServer) {
	list := numbered(maxFailuresInARow + 10)
	u := newUser(t, server, append(list, samples[2])...)
	u.through(refusingAppends("Subject: m", "TAG NO Postfach voll\r\n", new(atomic.Int64)))
	if err := u.try(u.job(Copy)).err; err == nil || !strings.Contains(err.Error(), "in a row") {
		t.Errorf("got %v", err)
	}
	if got := u.run(u.job(Copy)); got.Failed != len(list) {
		t.Errorf("got %+v", got.Summary)
	}
	u.expect("Out", fixed(t, samples[2])...)
}

func testRefusedBatchIsRetriedInOrder(t *testing.T, server *IMAPServer) {
	list := numbered(spareWorthMessages + 50)
	u := newUser(t, server, list...)
	u.through(refusingAppends("Subject: m40\r", "TAG NO Message contains invalid header\r\n", new(atomic.Int64)))
	if got := u.run(u.job(Copy)); got.Failed != 1 || !strings.HasPrefix(got.text, "INBOX#41: the server refused it") {
		t.Errorf("got %+v", got)
	}
	u.expectInOrder("Out", fixed(t, slices.Delete(list, 40, 41)...)...)
}

func testByeTextIsKept(t *testing.T, server *IMAPServer) {
	for _, command := range []string{"STARTTLS", "EXAMINE", "BODY.PEEK[]", "APPEND"} {
		u := newUser(t, server, samples...)
		u.through(answering(func(unit string) string {
			if isCommand(unit, command) {
				return "* BYE Down for maintenance\r\n" + hangUp
			}
			return ""
		}))
		if err := u.try(u.job(Copy)).err; err == nil || !strings.Contains(err.Error(), "Down for maintenance") {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func testUnreadableMailbox(t *testing.T, server *IMAPServer) {
	for _, answer := range []string{"TAG NO [SERVERBUG] Internal error\r\n", "* BYE Internal error\r\n" + hangUp} {
		u := newUser(t, server)
		for _, box := range []string{"A", "Broken", "Z"} {
			u.add(box, samples[0])
		}
		u.through(answering(func(command string) string {
			if isCommand(command, `EXAMINE "Broken"`) {
				return answer
			}
			return ""
		}))
		if got := u.try(u.jobOn("*", Copy)); got.err == nil || !strings.HasPrefix(got.text, "Broken: ") {
			t.Errorf("got %+v", got)
		}
		u.expect("Out/A", fixed(t, samples[0])...)
		u.expect("Out/Z", fixed(t, samples[0])...)
	}
}

func testUnreadableMessage(t *testing.T, server *IMAPServer) {
	fetch := regexp.MustCompile(`UID FETCH (\d+)(?::(\d+))? .*BODY`)
	coversThird := func(command string) bool {
		match := fetch.FindStringSubmatch(command)
		return match != nil && match[1] <= "3" && max(match[1], match[2]) >= "3"
	}
	inPlaceOfThird := func(text string) Relay {
		return habits(nil, func(response string) string {
			if strings.Contains(response, "Subject: m2\r") {
				return text
			}
			return response
		})
	}
	for name, relay := range map[string]Relay{
		"refused": answering(func(command string) string {
			if coversThird(command) {
				return "TAG NO Some messages could not be fetched\r\n"
			}
			return ""
		}),
		"left out":     inPlaceOfThird(""),
		"empty":        inPlaceOfThird("* 3 FETCH (UID 3 BODY[] NIL)\r\n"),
		"disconnected": inPlaceOfThird("* 3 FETCH (UID 3 BODY[] {90}\r\nFrom: " + hangUp),
	} {
		list := numbered(6)
		u := newUser(t, server, list...)
		u.through(relay)
		job := u.job(Copy)
		job.Retries = 2
		got := u.run(job)
		if got.Failed != 1 || !strings.Contains(got.text, "INBOX#3: the server") {
			t.Errorf("%s: got %+v", name, got)
		}
		u.expectInOrder("Out", fixed(t, slices.Delete(list, 2, 3)...)...)
	}
}

func testMessageThatCostsTheConnection(t *testing.T, server *IMAPServer) {
	list := numbered(6)
	u := newUser(t, server, list...)
	u.through(refusingAppends("Subject: m2\r", hangUp, new(atomic.Int64)))
	job := u.job(Copy)
	job.Retries = 2
	if got := u.run(job); got.Failed != 1 || !strings.Contains(got.text, "INBOX#3: the server fails") {
		t.Errorf("got %+v", got)
	}
	u.expectInOrder("Out", fixed(t, slices.Delete(list, 2, 3)...)...)
}

func testReplacementsAreTakenBack(t *testing.T, server *IMAPServer) {
	list := numbered(40)
	u := newUser(t, server, list...)
	u.through(answering(func(command string) string {
		if isCommand(command, "UID MOVE") {
			return "TAG NO [NOPERM] Permission denied\r\n"
		}
		return ""
	}))
	if err := u.try(u.job(Replace)).err; err == nil || !strings.Contains(err.Error(), "move originals") {
		t.Errorf("got %v", err)
	}
	u.expect("INBOX", list...)
}

func testServerRefusesThirdConnection(t *testing.T, server *IMAPServer) {
	list := numbered(spareWorthMessages)
	u := newUser(t, server, list...)
	logins := 0
	u.through(answering(func(command string) string {
		if isCommand(command, "AUTHENTICATE") {
			logins++
		}
		if isCommand(command, "AUTHENTICATE") && logins > 2 {
			return "TAG NO [UNAVAILABLE] Too many connections\r\n"
		}
		return ""
	}))
	u.run(u.job(Copy))
	u.expectInOrder("Out", fixed(t, list...)...)
}
