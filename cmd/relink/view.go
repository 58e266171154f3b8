package main

import (
	"bytes"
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

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

func newViewCommand() *cobra.Command {
	var (
		common batchFlags
		urls   urlFlags
		port   uint16
	)
	cmd := &cobra.Command{
		Use:   "view [flags] INPUT",
		Short: "Show a message in the browser, with its attachments and link report",
		Long: `View serves one message on this machine only, under a path that cannot be
guessed, and prints the address. The page has the headers, the sanitized body in
a sandboxed frame, the attachments, a button to load remote images, and the link
report. Ctrl-C ends it.`,
		Example: `  relink view message.eml
  relink view --port 8025 page.mht`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			msg, err := common.readOne(args[0])
			if err != nil {
				return err
			}
			viewer, err := newViewer(msg, urls.around())
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return serve(cmd.OutOrStdout(), port, viewer)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this `PORT` (default: any free one)")
	urls.add(cmd)
	addParseFlags(cmd, &common.parse)
	return cmd
}

// readOne parses an input that must be a single message.
func (f *batchFlags) readOne(path string) (msg *mhtml.Message, err error) {
	f.jobs = 1
	b := batch{batchFlags: f, input: f.open([]string{path}), work: func(m *mailbox.Message) (_ mailbox.Result, err error) {
		msg, err = mhtml.Parse(bytes.Clone(m.Unquoted()), &f.parse)
		return mailbox.Result{}, err
	}}
	errSeveral := usagef("%s holds several messages, and view shows one", path)
	if !b.input.IsOneFile() {
		return nil, errSeveral
	}
	err = b.run(onlyOne{mailbox.ToWriter(io.Discard), errSeveral}, nil)
	return msg, err
}

func serve(announce io.Writer, port uint16, handler http.Handler) error {
	ctx, stop := interruptible()
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return err
	}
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
