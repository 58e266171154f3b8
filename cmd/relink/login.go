package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/relink/relink/mhtml/imapbatch"
)

// loginFlags say where secrets come from. None of them holds a secret.
type loginFlags struct {
	passwordCommand, destPasswordCommand, caFile string
}

func (f *loginFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.passwordCommand, "password-command", "", "shell `COMMAND` that prints the password")
	flags.StringVar(&f.destPasswordCommand, "dest-password-command", "", "the same `COMMAND` for the account of --dest")
	flags.StringVar(&f.caFile, "ca-file", "", "also trust the certificates in this PEM `FILE`")
}

// complete gives the accounts their secrets and trusted certificates. Dest may be nil.
func (f *loginFlags) complete(source, dest *imapbatch.Account) (err error) {
	if source.TLS, err = f.tlsConfig(); err != nil {
		return err
	}
	found, err := lookUpSecret(source, "RELINK_IMAP_", f.passwordCommand)
	if err == nil && !found {
		err = askPassword(source, "RELINK_IMAP_PASSWORD or RELINK_IMAP_TOKEN, or use --password-command")
	}
	if err != nil || dest == nil {
		return err
	}
	dest.TLS = source.TLS
	if found, err = lookUpSecret(dest, "RELINK_IMAP_DEST_", f.destPasswordCommand); found || err != nil {
		return err
	}
	// The source's secret never goes to another server.
	if dest.Address == source.Address && (dest.User == source.User || !isTerminal(os.Stdin)) {
		dest.Password, dest.Token = source.Password, source.Token
		return nil
	}
	return askPassword(dest, "RELINK_IMAP_DEST_PASSWORD or RELINK_IMAP_DEST_TOKEN, or use --dest-password-command")
}

func (f *loginFlags) tlsConfig() (*tls.Config, error) {
	if f.caFile == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(f.caFile)
	if err != nil {
		return nil, err
	}
	trusted, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !trusted.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no PEM certificate", f.caFile)
	}
	return &tls.Config{RootCAs: trusted, MinVersion: tls.VersionTLS12}, nil
}

func lookUpSecret(account *imapbatch.Account, prefix, command string) (found bool, err error) {
	if command == "" {
		account.Password, account.Token = os.Getenv(prefix+"PASSWORD"), os.Getenv(prefix+"TOKEN")
		return cmp.Or(account.Password, account.Token) != "", nil
	}
	shell := exec.Command("sh", "-c", command) //nolint:noctx // It may prompt, and Ctrl-C reaches it directly.
	if runtime.GOOS == "windows" {
		shell = exec.Command("cmd", "/C", command) //nolint:noctx // As above.
	}
	shell.Stdin, shell.Stderr = os.Stdin, os.Stderr
	output, err := shell.Output()
	if err != nil {
		return false, fmt.Errorf("the password command failed: %w", err)
	}
	line, _, _ := strings.Cut(string(output), "\n")
	account.Password = strings.TrimSuffix(line, "\r")
	return true, nil
}

func askPassword(account *imapbatch.Account, sources string) error {
	if !isTerminal(os.Stdin) {
		return usagef("no secret for %s: set %s", account, sources)
	}
	fmt.Fprintf(os.Stderr, "Password for %s: ", printable(account.String()))
	password, err := term.ReadPassword(int(os.Stdin.Fd()))
	fmt.Fprintln(os.Stderr)
	account.Password = string(password)
	return err
}
