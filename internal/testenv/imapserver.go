package testenv

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Password is that of every user of an [IMAPServer].
const Password = "s3cret pässword"

// IMAPServer is a server on loopback that knows every user name.
type IMAPServer struct {
	Address    string
	TLSAddress string // only Dovecot has one
	Home       string
}

func listenOnLoopback(tb testing.TB) net.Listener {
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	Must(tb, err)
	return listener
}

func freeAddresses(tb testing.TB, count int) (addresses []string) {
	for range count {
		listener := listenOnLoopback(tb)
		defer listener.Close() //nolint:errcheck // Nothing was sent.
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

// serverHome makes a folder for a server, with folders in it that the server's own user can write to.
func serverHome(tb testing.TB, writable ...string) string {
	home, err := os.MkdirTemp("", "imap") //nolint:usetesting // Socket paths must be short, and other users must get in.
	Must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(home) })
	Must(tb, os.Chmod(home, 0o755))
	for _, name := range writable {
		Must(tb, os.Mkdir(filepath.Join(home, name), 0o777))
		Must(tb, os.Chmod(filepath.Join(home, name), 0o777))
	}
	return home
}

// start runs the server until the test ends, and waits until it listens.
// It is stopped by a signal and not a context, so that it stops its children.
func (s *IMAPServer) start(tb testing.TB, command *exec.Cmd) {
	tb.Helper()
	command.Stderr = os.Stderr
	Must(tb, command.Start())
	tb.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
	})
	for range 400 {
		conn, err := new(net.Dialer).DialContext(tb.Context(), "tcp", s.Address)
		if err == nil {
			Must(tb, conn.Close())
			return
		}
		time.Sleep(25 * time.Millisecond)
	}
	log, _ := os.ReadFile(filepath.Join(s.Home, "log")) // Not every server has one.
	tb.Fatalf("%s did not start\n%s", command.Path, log)
}

// mailOwner returns who the mail is stored as, which no server will let be root.
func mailOwner(tb testing.TB) (owner, group string) {
	account, err := user.Current()
	if os.Geteuid() == 0 {
		account, err = user.Lookup("nobody")
	}
	Must(tb, err)
	primary, err := user.LookupGroupId(account.Gid)
	Must(tb, err)
	return account.Username, primary.Name
}
