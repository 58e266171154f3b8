package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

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
mail_fsync = never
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

// NewDovecot starts Dovecot 2.3 for the length of a test, with further lines of configuration.
func NewDovecot(tb testing.TB, config string) *IMAPServer {
	tb.Helper()
	program := Program(tb, "dovecot", "/usr/sbin/dovecot")
	addresses := freeAddresses(tb, 2)
	server := &IMAPServer{Address: addresses[0], TLSAddress: addresses[1], Home: serverHome(tb, "mail")}
	owner, group := mailOwner(tb)
	if os.Geteuid() != 0 {
		config += fmt.Sprintf("\ndefault_login_user = %s\ndefault_internal_user = %[1]s\ndefault_internal_group = %s\n", owner, group)
	}
	fill := strings.NewReplacer("HOME", server.Home, "OWNER", owner, "GROUP", group,
		"PLAIN_PORT", portOf(server.Address), "TLS_PORT", portOf(server.TLSAddress)).Replace
	Write(tb, filepath.Join(server.Home, "passwd"), "any:{PLAIN}"+Password+"\n")
	path := Write(tb, filepath.Join(server.Home, "dovecot.conf"), fill(dovecotConfig+config+"\n"))
	server.start(tb, exec.Command(program, "-F", "-c", path)) //nolint:noctx // See start.
	return server
}

func portOf(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }
