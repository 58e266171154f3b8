package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/site"
)

// siteOptions returns what convert and view tell package site. Embedding must have been started.
func siteOptions(common *batchFlags, paths []string, links mhtml.Policy, embedding *embedFlags) *site.Options {
	opts := &site.Options{Title: siteTitle(paths), Parse: &common.parse, Links: links}
	if embedding.enabled {
		opts.Embed = embedding.forReading
		common.parse.TextLinks = links != nil // Embedding applies the policy, also to URLs in text.
	}
	return opts
}

// siteTitle names a site after its input, if that is one file or folder.
func siteTitle(paths []string) string {
	if len(paths) > 1 || paths[0] == "-" {
		return ""
	}
	path, err := filepath.Abs(paths[0])
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".mbox")
}

// convertToSite is convert --format site. Embedding must have been started.
func convertToSite(common *batchFlags, paths []string, out string, links mhtml.Policy, embedding *embedFlags) error {
	if out == "" {
		return usagef("--format site needs a folder: name it with -o")
	}
	if common.shard.Count > 1 {
		return usagef("--shard does not go with --format site, whose lists need every message")
	}
	ctx, stop := interruptible()
	defer stop()
	input := common.open(paths)
	writer, err := site.NewWriter(input, out, siteOptions(common, paths, links, embedding))
	if err != nil {
		return batch{}.run(nil, err)
	}
	defer writer.Discard()

	// Messages that failed have been reported, and the others still make a site.
	runErr := batch{batchFlags: common, input: input, work: writer.Work, toFiles: true}.run(writer, nil)
	if !hasSite(runErr, writer.Len()) {
		return runErr
	}
	left, err := writer.Commit(ctx, runErr == nil)
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if err != nil {
		return err
	}
	reportLeftovers(common, out, left)
	return runErr
}

func reportLeftovers(common *batchFlags, out string, left site.Leftovers) {
	report := common.newProgress(nil, false)
	defer report.finish()
	if left.Removed > 0 && !common.quiet {
		report.print(out + ": removed " + plural(left.Removed, "file") + " that the site no longer has")
	}
	if left.Spared > 0 {
		report.warn(out, "since some input failed, the pages of messages that seem to be gone were kept: "+plural(left.Spared, "file"))
	}
	for _, name := range left.Foreign {
		report.warn(out, "a file that the site no longer has was kept, since it was changed or is an input: "+name)
	}
}

// hasSite reports whether a run has left something to show: it went to its end, and not every message failed.
func hasSite(runErr error, messages int) bool {
	return runErr == nil || errors.Is(runErr, errReported) && messages > 0
}
