package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/render"
)

type renderFlags struct {
	common batchFlags
	urls   urlFlags

	out        string
	asJSON     bool
	fragment   bool
	foldQuotes bool
	remote     string
	partURL    string
	remoteURL  string
}

func newRenderCommand() *cobra.Command {
	var f renderFlags
	cmd := &cobra.Command{
		Use:   "render [flags] INPUT...",
		Short: "Turn a message into HTML that is safe to show",
		Long: `Render turns a message into one sanitized HTML page in UTF-8, with its embedded
images as data: URLs. Remote content is blocked unless --remote or --remote-url
allows it, and tracking pixels stay out even then.

With --fragment the result is one element that can stand in your own page, beside
other messages. With --json it is one line for each message, with the page, the
addresses, the text, a snippet, the files, the blocked URLs and the defects.`,
		Example: `  relink render message.eml -o message.html
  relink render --remote allow --unwrap --json message.eml
  relink render --fragment --fold-quotes --part-url '/mail/7/{part}' message.eml
  relink render archive.mbox -o pages`,
		Args: needsInput,
		RunE: f.run,
	}
	flags := cmd.Flags()
	addChoice(cmd, &f.remote, "remote", "whether the page may load remote content", "block", "allow")
	flags.StringVar(&f.remoteURL, "remote-url", "", "load remote content from this `TEMPLATE`, which holds {url} and may hold {kind}")
	flags.StringVar(&f.partURL, "part-url", "", "refer to parts by this `TEMPLATE`, which holds {part}, and embed none")
	flags.BoolVar(&f.fragment, "fragment", false, "write one element for your own page, not a document")
	flags.BoolVar(&f.foldQuotes, "fold-quotes", false, "put quoted history behind a disclosure triangle")
	flags.BoolVar(&f.asJSON, "json", false, "write JSON with the page and what is known about the message")
	addOutput(cmd, &f.out, "write to this file, or for several messages this folder")
	f.urls.add(cmd)
	f.common.add(cmd)
	return cmd
}

func (f *renderFlags) run(cmd *cobra.Command, paths []string) error {
	opts, err := f.options(cmd)
	if err != nil {
		return err
	}
	work := f.common.parsing(func(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
		return f.render(m.Name, msg, opts)
	})
	b := batch{batchFlags: &f.common, input: f.common.open(paths), work: work}
	switch {
	case !f.asJSON:
		return b.runEach(f.out, ".html")
	case f.out == "":
		return b.run(mailbox.ToWriter(stdout()), nil)
	default:
		return b.runEach(f.out, ".json")
	}
}

func (f *renderFlags) options(cmd *cobra.Command) (*render.Options, error) {
	opts := &render.Options{Links: f.urls.around(), Fragment: f.fragment, FoldQuotes: f.foldQuotes}
	if f.remote == "allow" {
		opts.Remote = render.AllowRemote
	}
	if cmd.Flags().Changed("part-url") {
		if !strings.Contains(f.partURL, "{part}") {
			return nil, usagef("--part-url must hold {part}, as in '/mail/7/{part}'")
		}
		opts.PartURL = func(p *mhtml.Part) string { return strings.ReplaceAll(f.partURL, "{part}", p.Section()) }
	}
	if cmd.Flags().Changed("remote-url") {
		if !strings.Contains(f.remoteURL, "{url}") {
			return nil, usagef("--remote-url must hold {url}, as in '/proxy?u={url}'")
		}
		if cmd.Flags().Changed("remote") && f.remote == "block" {
			return nil, usagef("--remote-url loads remote content, which --remote block forbids")
		}
		opts.RemoteByKind = func(url string, kind render.Kind) (string, bool) {
			proxied := strings.ReplaceAll(f.remoteURL, "{kind}", string(kind))
			return strings.ReplaceAll(proxied, "{url}", uri.Escape(url, uri.Component)), true
		}
	}
	return opts, nil
}

func (f *renderFlags) render(name string, msg *mhtml.Message, opts *render.Options) (mailbox.Result, error) {
	page, err := render.HTML(msg, opts)
	if err != nil {
		return mailbox.Result{}, err
	}
	result := mailbox.Result{Output: page, Dangling: page.Dangling, Warnings: cutOffWarning(msg)}
	if len(page.Blocked) > 0 {
		result.Counts.Add("remote blocked", len(page.Blocked))
	}
	if f.asJSON {
		result.Output, err = newPageLine(name, page, opts.Links)
	}
	return result, err
}
