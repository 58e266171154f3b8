package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/relink/relink/internal/testenv"
)

func TestIMAPEmbed(t *testing.T) {
	// Each request gets other bytes, and one picture is missing at first.
	var requests atomic.Int64
	var hasBoth atomic.Bool
	pictures := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/late.png" && !hasBoth.Load() {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(testenv.PNG(20+int(requests.Add(1)), 20)) // The run reports a failure.
	}))
	defer pictures.Close()

	check := func(err error) { testenv.Must(t, err) }
	page := `<img src="` + pictures.URL + `/early.png"><img src="` + pictures.URL + `/late.png">`
	user := imapmemserver.NewUser("me", "secret")
	check(user.Create("INBOX", nil))
	_, err := user.Append("INBOX", strings.NewReader("Subject: Pictures\r\n"+testenv.Part("text/html", page)), &imap.AppendOptions{})
	check(err)
	address, stop := testenv.ServeFromMemory(check, user)
	defer stop()

	stateHome := t.TempDir()
	run := func(flags, want, box string, count uint32) {
		t.Helper()
		command := exec.CommandContext(t.Context(), "relink", strings.Fields("imap "+flags+" imap://me@"+address)...)
		command.Env = append(os.Environ(), "RELINK_IMAP_PASSWORD=secret", "XDG_STATE_HOME="+stateHome)
		output, err := command.CombinedOutput()
		if err != nil || !strings.Contains(string(output), want) {
			t.Fatalf("%s: got %v, want %q in\n%s", flags, err, want, output)
		}
		status, err := user.Status(box, &imap.StatusOptions{NumMessages: true})
		check(err)
		if *status.NumMessages != count {
			t.Fatalf("%s: %s holds %d messages, want %d", flags, box, *status.NumMessages, count)
		}
	}
	const embed = " --embed --embed-private"
	run(embed, "INBOX#1: 2 URLs would be fetched", "INBOX", 1)
	if requests.Load() > 0 {
		t.Fatal("a run with no mode fetched a picture")
	}
	run("--dest Out"+embed, "1 embedded", "Out", 1)
	run("--dest Out"+embed, "1 already there", "Out", 1)
	stateHome = t.TempDir()
	run("--dest Out"+embed, "1 already there", "Out", 1)

	run("--replace --to keep", "1 message: 0 changed", "INBOX", 1)
	run("--replace --to keep"+embed, "1 message: 1 changed", "INBOX", 1)
	run("--replace --to keep"+embed, "1 message: 0 changed", "relink-originals", 1)
	hasBoth.Store(true)
	run("--replace --to keep"+embed, " 1 embedded", "INBOX", 1)
	run("--replace --to keep"+embed, "0 messages", "relink-originals", 2)
	run("--dest Out"+embed, "1 already there", "Out", 1)
	stateHome = t.TempDir()
	run("--undo", "1 restored", "relink-originals", 0)
	run("--to keep"+embed, "2 to fetch", "INBOX", 1)
}
