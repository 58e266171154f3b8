package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Password is that of every user of a test Dovecot.
const Password = "s3cret pässword"

const dovecotConfig = `
base_dir = HOME/run
state_dir = HOME/state
log_path = HOME/log
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
auth_failure_delay = 0
mail_location = maildir:~/Maildir
mail_max_userip_connections = 50
first_valid_uid = 1
passdb {
  driver = passwd-file
  args = username_format=any HOME/passwd
}
userdb {
  driver = static
  args = uid=OWNER gid=GROUP home=HOME/mail/%u
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  service_count = 0
  inet_listener imap {
    port = PLAIN_PORT
  }
  inet_listener imaps {
    port = TLS_PORT
  }
}
`

// Dovecot is an IMAP server on loopback that knows every user name.
type Dovecot struct {
	Address, TLSAddress string
	Home                string
}

func freeAddress(tb testing.TB) net.Listener {
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	Must(tb, err)
	return listener
}

// NewDovecot starts Dovecot 2.3 for the length of a test, with further lines of configuration.
func NewDovecot(tb testing.TB, config string) *Dovecot {
	tb.Helper()
	program := Program(tb, "dovecot", "/usr/sbin/dovecot")
	home, err := os.MkdirTemp("", "dovecot") //nolint:usetesting // Socket paths must be short, and other users must get in.
	Must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(home) })
	Must(tb, os.Mkdir(filepath.Join(home, "mail"), 0o777))
	Must(tb, os.Chmod(filepath.Join(home, "mail"), 0o777))
	Must(tb, os.Chmod(home, 0o755))
	owner, group := mailOwner(tb)
	if os.Geteuid() != 0 {
		config += fmt.Sprintf("\ndefault_login_user = %s\ndefault_internal_user = %[1]s\ndefault_internal_group = %s\n", owner, group)
	}
	plain, secure := freeAddress(tb), freeAddress(tb)
	d := &Dovecot{plain.Addr().String(), secure.Addr().String(), home}
	port := func(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }
	Write(tb, filepath.Join(home, "passwd"), "any:{PLAIN}"+Password+"\n")
	path := Write(tb, filepath.Join(home, "dovecot.conf"), strings.NewReplacer("HOME", home, "OWNER", owner, "GROUP", group,
		"PLAIN_PORT", port(d.Address), "TLS_PORT", port(d.TLSAddress)).Replace(dovecotConfig)+config+"\n")
	Must(tb, plain.Close())
	Must(tb, secure.Close())
	server := exec.Command(program, "-F", "-c", path) //nolint:noctx // It is stopped below, so that it stops its children.
	server.Stderr = os.Stderr
	Must(tb, server.Start())
	tb.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	})
	for range 200 {
		if conn, err := new(net.Dialer).DialContext(tb.Context(), "tcp", d.Address); err == nil {
			Must(tb, conn.Close())
			return d
		}
		time.Sleep(25 * time.Millisecond)
	}
	tb.Fatalf("Dovecot did not start:\n%s", Read(tb, filepath.Join(home, "log")))
	return nil
}

// mailOwner returns who the mail is stored as, which Dovecot will not let be root.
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
