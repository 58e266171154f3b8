// Relink resolves and rewrites the links in HTML mail and MHTML archives.
// Run "relink help" for its commands.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// version is set by "make dist".
var version string

// errReported ends a run whose failures have each been printed.
var errReported = errors.New("some input failed")

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(run()) }

func run() int {
	defer runtime.KeepAlive(heapFloor())
	started := false
	root := newRootCommand()
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups()
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errReported):
		return exitFailed
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "relink: %s\nRun '%s --help' for usage.\n", printableLines(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(os.Stderr, "relink:", printable(err.Error()))
	return exitFailed
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "relink",
		Short: "Get the links in HTML mail and MHTML right",
		Long: `Relink works out what each link in a mail message or web archive refers to, by
RFC 2557, and rewrites, reports, converts or renders it. It fetches no URL
from a message, except under --embed.

An INPUT is a message or archive (MIME, Outlook, Apple Mail or Safari), "-" for
standard input, a folder, an mbox or a Maildir. Its content decides which, not
its name.

Exit status: 0 when done, 1 when some input failed, 2 for a usage error.`,
		Example: `  relink rewrite page.mht -o fixed.mht
  relink links message.eml
  relink convert page.mht -o page.html
  relink view message.eml`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newRewriteCommand(),
		newLinksCommand(),
		newConvertCommand(),
		newPackCommand(),
		newRenderCommand(),
		newExtractCommand(),
		newViewCommand(),
		newIMAPCommand(),
		newManCommand(),
	)
	return root
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
