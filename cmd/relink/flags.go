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
	kind string // what help shows in place of the value
	text string
	set  func(string) error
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
	set := func(text string) error {
		if !slices.Contains(choices, text) {
			return fmt.Errorf("want %s", strings.Join(choices, " or "))
		}
		*target = text
		return nil
	}
	cmd.Flags().Var(&flagValue{strings.Join(choices, "|"), choices[0], set}, name, usage)
	completions := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, completions) // The flag exists.
}

// addCount adds a flag for a number. Help shows the default, but the target stays 0 until the flag is given.
func addCount(cmd *cobra.Command, target *int, name string, shownDefault int, usage string) {
	set := func(text string) error {
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 {
			return errors.New("want a whole number from 1")
		}
		*target = count
		return nil
	}
	cmd.Flags().Var(&flagValue{"N", strconv.Itoa(shownDefault), set}, name, usage)
}

// addSize is addCount for a number of bytes.
func addSize[T int | int64](cmd *cobra.Command, target *T, name, shownDefault, usage string) {
	set := func(text string) error {
		size, err := parseSize(text)
		*target = T(size)
		return err
	}
	cmd.Flags().Var(&flagValue{"SIZE", shownDefault, set}, name, usage)
}

// parseSize reads a number with an optional unit, which may be written as in "64k", "64KB" or "64KiB".
func parseSize(text string) (int64, error) {
	const largest = math.MaxInt64 / 4 // Limits are added to, which must not overflow.
	number := strings.TrimSuffix(strings.ToUpper(text), "B")
	number = strings.TrimSuffix(number, "I")
	unit := int64(1)
	for i, letter := range []string{"K", "M", "G"} {
		if strings.HasSuffix(number, letter) {
			number = strings.TrimSuffix(number, letter)
			unit = 1 << (10 * (i + 1))
			break
		}
	}
	count, err := strconv.ParseInt(number, 10, 64)
	if err != nil || count < 1 || count > largest/unit {
		return 0, errors.New("want a size such as 4096, 64K, 200M or 2G")
	}
	return count * unit, nil
}

// addParseFlags adds the flags that say how a message is read.
func addParseFlags(cmd *cobra.Command, opts *mhtml.Options) {
	setBase := func(text string) error {
		if !rewrite.CanBeBase(text) {
			return errors.New("want an absolute URL such as https://example.org/news/")
		}
		opts.Base = text
		return nil
	}
	cmd.Flags().Var(&flagValue{"URL", "", setBase}, "base", "base for messages whose headers give none")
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
	setShard := func(text string) (err error) {
		f.shard, err = mailbox.ParseShard(text)
		return err
	}
	cmd.Flags().Var(&flagValue{"I/N", "", setShard}, "shard", "take only share I of N, counted from 0")
	cmd.Flags().BoolVar(&f.includeDeleted, "include-deleted", false, "also take mail that Thunderbird or a Maildir marks as deleted")
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print only errors: no warnings, progress or summary")
	addParseFlags(cmd, &f.parse)
}

// addOutput adds -o, whose target stays empty for standard output.
func addOutput(cmd *cobra.Command, target *string, usage string) {
	set := func(text string) error {
		switch text {
		case "":
			return errors.New("want a path")
		case "-":
			*target = ""
		default:
			*target = text
		}
		return nil
	}
	cmd.Flags().VarP(&flagValue{"OUT", "", set}, "output", "o", usage)
}
