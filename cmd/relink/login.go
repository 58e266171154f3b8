package main

import (
	"context"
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
	source, dest secretFlags
	caFile       string
}

// secretFlags are the sources of one account's secret.
type secretFlags struct {
	flagPrefix, variablePrefix    string
	passwordCommand, tokenCommand string
}

func (f *loginFlags) add(cmd *cobra.Command) {
	f.source = secretFlags{variablePrefix: "RELINK_IMAP_"}
	f.dest = secretFlags{flagPrefix: "dest-", variablePrefix: "RELINK_IMAP_DEST_"}
	f.source.add(cmd, "")
	f.dest.add(cmd, " for the account of --dest")
	cmd.Flags().StringVar(&f.caFile, "ca-file", "", "also trust the certificates in this PEM `FILE`")
}

func (f *secretFlags) add(cmd *cobra.Command, whose string) {
	password := f.flagPrefix + "password-command"
	token := f.flagPrefix + "token-command"
	cmd.Flags().StringVar(&f.passwordCommand, password, "", "shell `COMMAND` that prints the password"+whose)
	cmd.Flags().StringVar(&f.tokenCommand, token, "", "shell `COMMAND` that prints an OAuth token"+whose+", run again when that expires")
	cmd.MarkFlagsMutuallyExclusive(password, token)
}

// complete gives the accounts their secrets and trusted certificates. Dest may be nil.
func (f *loginFlags) complete(source, dest *imapbatch.Account) (err error) {
	source.TLS, err = f.tlsConfig()
	if err != nil {
		return err
	}
	found, err := f.source.lookUp(source)
	if err == nil && !found {
		err = f.source.askPassword(source)
	}
	if err != nil || dest == nil {
		return err
	}

	dest.TLS = source.TLS
	found, err = f.dest.lookUp(dest)
	if found || err != nil {
		return err
	}
	// The source's secret never goes to another server.
	if dest.Address == source.Address && (dest.User == source.User || !isTerminal(os.Stdin)) {
		dest.Password = source.Password
		dest.Token = source.Token
		dest.NewToken = source.NewToken
		return nil
	}
	return f.dest.askPassword(dest)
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

// lookUp gives an account the secret of a command or of the environment, if there is one.
func (f *secretFlags) lookUp(account *imapbatch.Account) (found bool, err error) {
	switch {
	case f.tokenCommand != "":
		account.NewToken = func(ctx context.Context) (string, error) { return runSecretCommand(ctx, "token", f.tokenCommand) }
		return true, nil
	case f.passwordCommand != "":
		account.Password, err = runSecretCommand(context.Background(), "password", f.passwordCommand)
		return true, err
	}
	account.Password = os.Getenv(f.variablePrefix + "PASSWORD")
	account.Token = os.Getenv(f.variablePrefix + "TOKEN")
	return account.Password != "" || account.Token != "", nil
}

// runSecretCommand returns the first line that a shell command prints. The command may prompt.
func runSecretCommand(ctx context.Context, kind, command string) (string, error) {
	shell := exec.CommandContext(ctx, "sh", "-c", command)
	if runtime.GOOS == "windows" {
		shell = exec.CommandContext(ctx, "cmd", "/C", command)
	}
	shell.Stdin = os.Stdin
	shell.Stderr = os.Stderr
	output, err := shell.Output()
	if err != nil {
		return "", fmt.Errorf("the %s command failed: %w", kind, err)
	}
	line, _, _ := strings.Cut(string(output), "\n")
	return strings.TrimSuffix(line, "\r"), nil
}

func (f *secretFlags) askPassword(account *imapbatch.Account) error {
	if !isTerminal(os.Stdin) {
		return usagef("no secret for %s: set %[2]sPASSWORD or %[2]sTOKEN, or use --%[3]spassword-command or --%[3]stoken-command",
			account, f.variablePrefix, f.flagPrefix)
	}
	fmt.Fprintf(os.Stderr, "Password for %s: ", printable(account.String()))
	password, err := term.ReadPassword(int(os.Stdin.Fd()))
	fmt.Fprintln(os.Stderr)
	account.Password = string(password)
	return err
}
