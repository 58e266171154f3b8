package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml/site"
)

// viewFlags are the flags of view.
type viewFlags struct {
	common batchFlags
	urls   urlFlags
	embed  embedFlags
	port   uint16
}

func newViewCommand() *cobra.Command {
	var flags viewFlags
	cmd := &cobra.Command{
		Use:   "view [flags] INPUT...",
		Short: "Read and search messages, mailboxes and archives in the browser",
		Long: `View serves its input on this machine only, under a path that cannot be
guessed, and prints the address. It shows the pages of convert --format site:
lists by date, thread and folder, a search, and each message with its files.
A message's page also reports its links, and can load its remote pictures.
Ctrl-C ends it.`,
		Example: `  relink view message.eml
  relink view --port 8025 archive.mbox ~/Maildir`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, paths []string) error { return flags.run(cmd.OutOrStdout(), paths) },
	}
	cmd.Flags().Uint16Var(&flags.port, "port", 0, "listen on this `PORT` (default: any free one)")
	flags.urls.add(cmd)
	flags.embed.add(cmd)
	flags.common.add(cmd)
	return cmd
}

func (f *viewFlags) run(announce io.Writer, paths []string) error {
	// A port that is in use should not wait to be reported until a large mailbox has been read.
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:"+strconv.Itoa(int(f.port)))
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // The process is ending.
	stopEmbedding, err := f.embed.start(&f.common.jobs)
	if err != nil {
		return err
	}
	defer stopEmbedding()

	server := site.NewServer(siteOptions(&f.common, paths, f.urls.around(), &f.embed))
	defer server.Discard()
	runErr := batch{batchFlags: &f.common, input: f.common.open(paths), work: server.Work, toFiles: true}.run(server, nil)
	if !hasSite(runErr, server.Len()) {
		return runErr
	}
	handler, err := server.Handler()
	if err != nil {
		return err
	}
	return serve(announce, listener, handler)
}

// serve prints the address of a handler, and serves it until Ctrl-C.
func serve(announce io.Writer, listener net.Listener, handler http.Handler) error {
	ctx, stop := interruptible()
	defer stop()
	secret := "/" + rand.Text()
	mux := http.NewServeMux()
	mux.Handle(secret+"/", http.StripPrefix(secret, handler))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // The process is ending.
	if _, err := fmt.Fprintf(announce, "http://%s%s/\n", listener.Addr(), secret); err != nil {
		return err
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
