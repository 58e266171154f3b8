package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const cyrusSettings = `
configdirectory: HOME/conf
defaultpartition: default
partition-default: HOME/spool
sievedir: HOME/sieve
cyrus_user: OWNER
servername: localhost
allowplaintext: yes
sasl_pwcheck_method: alwaystrue
sasl_mech_list: PLAIN
skiplist_unsafe: yes
`

const cyrusServices = `
START {
  recover cmd="PROGRAMS/ctl_cyrusdb -C HOME/imapd.conf -r"
}
SERVICES {
  imap cmd="PROGRAMS/imapd -C HOME/imapd.conf" listen="ADDRESS" proto="tcp4" prefork=0
}
`

// NewCyrus starts Cyrus 3.6 for the length of a test, with further lines for imapd.conf. It takes any user and password.
//
// Debian cannot install Cyrus beside Dovecot, so RELINK_CYRUS may name a folder into which its packages were unpacked.
func NewCyrus(tb testing.TB, settings string) *IMAPServer {
	tb.Helper()
	root := cmp.Or(os.Getenv("RELINK_CYRUS"), "/")
	programs := filepath.Join(root, "usr", "lib", "cyrus", "bin")
	master := Program(tb, filepath.Join(programs, "master"))
	server := &IMAPServer{Address: freeAddresses(tb, 1)[0], Home: serverHome(tb, "conf", "conf/db", "conf/socket", "spool", "sieve")}
	if !strings.Contains(settings, "autocreate_quota:") { // Cyrus makes an account at its first login only with this, and takes it only once.
		settings += "\nautocreate_quota: 0"
	}
	owner, _ := mailOwner(tb)
	fill := strings.NewReplacer("HOME", server.Home, "OWNER", owner, "PROGRAMS", programs, "ADDRESS", server.Address).Replace
	settingsPath := Write(tb, filepath.Join(server.Home, "imapd.conf"), fill(cyrusSettings)+settings+"\n")
	servicesPath := Write(tb, filepath.Join(server.Home, "cyrus.conf"), fill(cyrusServices))

	libraries, err := filepath.Glob(filepath.Join(root, "usr", "lib", "*-linux-gnu"))
	Must(tb, err)
	older, err := filepath.Glob(filepath.Join(root, "lib", "*-linux-gnu"))
	Must(tb, err)
	libraries = append(libraries, older...)

	// Cyrus signals its whole process group when it stops, so it needs one of its own.
	pidPath := filepath.Join(server.Home, "conf", "pid")
	command := exec.Command(Program(tb, "setsid"), master, "-C", settingsPath, "-M", servicesPath, "-p", pidPath) //nolint:noctx // See start.
	command.Env = append(os.Environ(), "CYRUS_USER="+owner, "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	server.start(tb, command)
	return server
}
