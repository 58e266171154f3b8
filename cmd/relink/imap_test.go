package main

import (
	"bytes"
	"os"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/relink/relink/internal/testenv"
)

// startIMAP serves two accounts from memory, which is enough to try the flags.
// Package imapbatch is tested against real servers.
func startIMAP(fatal func(...any)) (address string, stop func()) {
	must := func(err error) {
		if err != nil {
			fatal(err)
		}
	}
	me := imapmemserver.NewUser("me", "me-secret")
	other := imapmemserver.NewUser("other", "other-secret")
	must(me.Create("INBOX", nil))
	must(other.Create("INBOX", nil))
	message, err := os.ReadFile(testenv.SamplePath("message.eml"))
	must(err)
	_, err = me.Append("INBOX", bytes.NewReader(message), &imap.AppendOptions{})
	must(err)
	return testenv.ServeFromMemory(must, me, other)
}
