package main

import (
	"bytes"
	"net"
	"os"
	"path/filepath"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
)

// startIMAP serves two accounts from memory, which is enough to try the flags.
// Package imapbatch is tested against Dovecot.
func startIMAP(fatal func(...any)) (address string, stop func()) {
	must := func(err error) {
		if err != nil {
			fatal(err)
		}
	}
	accounts := imapmemserver.New()
	for _, name := range []string{"me", "other"} {
		user := imapmemserver.NewUser(name, name+"-secret")
		accounts.AddUser(user)
		must(user.Create("INBOX", nil))
		if name == "me" {
			message, err := os.ReadFile(filepath.Join(projectRoot, "testdata", "message.eml"))
			must(err)
			_, err = user.Append("INBOX", bytes.NewReader(message), &imap.AppendOptions{})
			must(err)
		}
	}
	server := imapserver.New(&imapserver.Options{
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return accounts.NewSession(), nil, nil
		},
		Caps: imap.CapSet{imap.CapIMAP4rev1: {}, imap.CapUIDPlus: {}, imap.CapMove: {}}, InsecureAuth: true,
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0") //nolint:noctx // It returns at once.
	must(err)
	go server.Serve(listener) //nolint:errcheck // It ends with the script.
	return listener.Addr().String(), func() { _ = server.Close() }
}
