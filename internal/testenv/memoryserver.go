package testenv

import (
	"net"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
)

// ServeFromMemory starts go-imap's own server, for scripts and examples that must run where no real one is installed.
func ServeFromMemory(must func(error), users ...*imapmemserver.User) (address string, stop func()) {
	accounts := imapmemserver.New()
	for _, user := range users {
		accounts.AddUser(user)
	}
	server := imapserver.New(&imapserver.Options{
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return accounts.NewSession(), nil, nil
		},
		Caps:         imap.CapSet{imap.CapIMAP4rev1: {}, imap.CapUIDPlus: {}, imap.CapMove: {}},
		InsecureAuth: true,
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0") //nolint:noctx // It returns at once.
	must(err)
	go server.Serve(listener) //nolint:errcheck // It ends with stop.
	return listener.Addr().String(), func() { _ = server.Close() }
}
