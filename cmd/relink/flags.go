package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/rewrite"
)

// flagValue is a flag that is checked as it is read, so that a bad value is a usage error.
type flagValue struct {
	kind, text string
	set        func(string) error
}

func (v *flagValue) String() string { return v.text }

func (v *flagValue) Type() string { return v.kind }

func (v *flagValue) Set(text string) error {
	v.text = text
	return v.set(text)
}

// addChoice adds a flag that takes one of some words, the first by default.
func addChoice(cmd *cobra.Command, target *string, name, usage string, choices ...string) {
	*target = choices[0]
	cmd.Flags().Var(&flagValue{strings.Join(choices, "|"), choices[0], func(text string) error {
		if *target = text; !slices.Contains(choices, text) {
			return fmt.Errorf("want %s", strings.Join(choices, " or "))
		}
		return nil
	}}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
}

func addCount(cmd *cobra.Command, target *int, name string, shown int, usage string) {
	cmd.Flags().Var(&flagValue{"N", strconv.Itoa(shown), func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < 1 {
			return errors.New("want a whole number from 1")
		}
		return nil
	}}, name, usage)
}

func addSize[T int | int64](cmd *cobra.Command, target *T, name, shown, usage string) {
	cmd.Flags().Var(&flagValue{"SIZE", shown, func(text string) error {
		size, err := parseSize(text)
		*target = T(size)
		return err
	}}, name, usage)
}

func parseSize(text string) (int64, error) {
	digits, shift := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I"), 0
	for i, unit := range []string{"K", "M", "G"} {
		if rest, ok := strings.CutSuffix(digits, unit); ok {
			digits, shift = rest, 10*(i+1)
			break
		}
	}
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || size < 1 || size > math.MaxInt64>>(shift+2) {
		return 0, errors.New("want a size such as 4096, 64K, 200M or 2G")
	}
	return size << shift, nil
}

// addParseFlags adds the flags that say how a message is read.
func addParseFlags(cmd *cobra.Command, opts *mhtml.Options) {
	cmd.Flags().Var(&flagValue{"URL", "", func(text string) error {
		if opts.Base = text; !rewrite.CanBeBase(text) {
			return errors.New("want an absolute URL such as https://example.org/news/")
		}
		return nil
	}}, "base", "base for messages whose headers give none")
	cmd.Flags().BoolVar(&opts.Strict, "strict", false, "keep to the letter of RFC 2557: no tolerant bases or matches")
	addSize(cmd, &opts.MaxSize, "max-size", "1G", "limit on one message")
	addCount(cmd, &opts.MaxDepth, "max-depth", mhtml.DefaultMaxDepth, "limit on MIME nesting")
	addCount(cmd, &opts.MaxParts, "max-parts", mhtml.DefaultMaxParts, "limit on the parts of one message")
	addSize(cmd, &opts.MaxHeader, "max-header", "1M", "limit on one part's headers")
	addCount(cmd, &opts.MaxNesting, "max-nesting", mhtml.DefaultMaxNesting, "limit on nested srcdoc, frames and @import")
	addSize(cmd, &opts.MaxOutput, "max-output", "", "limit on one message's output (default 64M plus 20 times its size)")
}

// batchFlags are those of every command that takes many messages.
type batchFlags struct {
	parse mhtml.Options
	jobs  int
	shard mailbox.Shard
	quiet bool

	includeDeleted bool
}

func (f *batchFlags) add(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	addCount(cmd, &f.jobs, "jobs", 0, "messages to work on at once (default: one per core)")
	cmd.Flags().Var(&flagValue{"I/N", "", func(text string) (err error) {
		f.shard, err = mailbox.ParseShard(text)
		return err
	}}, "shard", "take only share I of N, counted from 0")
	cmd.Flags().BoolVar(&f.includeDeleted, "include-deleted", false, "also take mail that Thunderbird has expunged but left in its mbox")
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print only errors: no warnings, progress or summary")
	addParseFlags(cmd, &f.parse)
}

// addOutput adds -o, whose target stays empty for standard output.
func addOutput(cmd *cobra.Command, target *string, usage string) {
	cmd.Flags().VarP(&flagValue{"OUT", "", func(text string) error {
		if text == "" {
			return errors.New("want a path")
		}
		if text != "-" {
			*target = text
		}
		return nil
	}}, "output", "o", usage)
}
