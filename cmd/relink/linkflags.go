package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

// urlFlags are the flags that change where links lead.
type urlFlags struct {
	mappings []mhtml.Mapping
	move     mhtml.Policy // nil with no mappings
	unwrap   bool
}

func (f *urlFlags) add(cmd *cobra.Command) {
	cmd.Flags().Var(&flagValue{"OLD=NEW", "", f.addMapping}, "map", "move links under a host or URL prefix to another (repeatable)")
	cmd.Flags().BoolVar(&f.unwrap, "unwrap", false, "restore links that a mail gateway wrapped")
}

func (f *urlFlags) addMapping(text string) error {
	from, to, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("want OLD=NEW, such as old.example=https://new.example/archive")
	}
	f.mappings = append(f.mappings, mhtml.Mapping{Old: from, New: to})
	var err error
	f.move, err = mhtml.Map(f.mappings...)
	return err
}

// around returns the policies of the flags with others between them, or nil if there are none at all.
func (f *urlFlags) around(policies ...mhtml.Policy) mhtml.Policy {
	if f.unwrap {
		policies = slices.Insert(policies, 0, mhtml.Unwrap)
	}
	if f.move != nil {
		policies = append(policies, f.move)
	}
	if len(policies) == 0 {
		return nil
	}
	return mhtml.Compose(policies...)
}

// rewriteFlags are shared by rewrite and imap.
type rewriteFlags struct {
	urlFlags
	to     string
	diff   bool
	asJSON bool
	parts  partMover // each command adds those of its flags that it takes
}

func (f *rewriteFlags) add(cmd *cobra.Command) {
	addChoice(cmd, &f.to, "to", "what a link to a part becomes", "cid", "absolute", "keep")
	f.urlFlags.add(cmd)
	cmd.Flags().BoolVar(&f.diff, "diff", false, "change nothing, and show each link before and after")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "write the --diff as JSON Lines")
}

func (f *rewriteFlags) check() error {
	if f.asJSON && !f.diff {
		return usagef("--json needs --diff")
	}
	if f.diff && f.parts.isUsed() {
		return usagef("--diff cannot show --embed or --detach, which fetch and write: `relink links --summary` lists what messages load")
	}
	return nil
}

// toPolicy returns the policy of --to, which is nil for keep.
func (f *rewriteFlags) toPolicy() mhtml.Policy {
	switch f.to {
	case "cid":
		return mhtml.ToCID
	case "absolute":
		return mhtml.ToAbsolute
	}
	return nil
}

func (f *rewriteFlags) policy() mhtml.Policy {
	to := f.toPolicy()
	switch {
	case to != nil:
		return f.around(to)
	case f.unwrap || f.move != nil:
		return mhtml.SpareParts(f.around())
	}
	return mhtml.Compose() // It changes nothing.
}

// work returns what to do with each message. Under --diff, a result's output is the text to show.
func (f *rewriteFlags) work(parse mhtml.Options) mailbox.Func {
	policy := f.policy()
	withText := parse
	withText.TextLinks = f.unwrap || f.move != nil
	return mailbox.RewriteWith(&withText, func(m *mailbox.Message, msg *mhtml.Message) (mailbox.Result, error) {
		if !f.unwrap {
			return f.rewrite(m, msg, policy, parse)
		}
		var wrapped mailbox.Counts
		count := mhtml.NoteWrapped(func(vendor string) { wrapped.Add(vendor, 1) })
		result, err := f.rewrite(m, msg, mhtml.Compose(policy, count), parse)
		reportWrapped(&result, wrapped)
		return result, err
	})
}

func (f *rewriteFlags) rewrite(m *mailbox.Message, msg *mhtml.Message, policy mhtml.Policy, parse mhtml.Options) (mailbox.Result, error) {
	if f.diff {
		return diffResult(m, msg, policy, f.asJSON)
	}
	out, err := msg.Rewrite(policy)
	if err != nil {
		return mailbox.Result{}, err
	}
	if f.parts.isUsed() {
		return f.parts.move(m, out, parse, f.toPolicy())
	}
	return mailbox.ResultOf(out), nil
}

// reportWrapped adds the links that stay wrapped, by vendor, to a result.
func reportWrapped(result *mailbox.Result, wrapped mailbox.Counts) {
	for _, vendor := range slices.Sorted(maps.Keys(wrapped)) {
		result.Counts.Add("still wrapped by "+vendor, wrapped[vendor])
		warning := fmt.Sprintf("cannot decode a wrapper of %s: %s left", vendor, plural(wrapped[vendor], "link"))
		result.Warnings = append(result.Warnings, warning)
	}
}
