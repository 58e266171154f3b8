package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/relink/relink/mhtml"
)

// urlFlags are the flags that change where links lead.
type urlFlags struct {
	mappings []mhtml.Mapping
	unwrap   bool
}

func (f *urlFlags) add(cmd *cobra.Command) {
	cmd.Flags().Var(&flagValue{"OLD=NEW", "", func(text string) error {
		from, to, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("want OLD=NEW, such as old.example=https://new.example/archive")
		}
		f.mappings = append(f.mappings, mhtml.Mapping{Old: from, New: to})
		_, err := mhtml.Map(f.mappings...)
		return err
	}}, "map", "move links under a host or URL prefix to another (repeatable)")
	cmd.Flags().BoolVar(&f.unwrap, "unwrap", false, "restore hyperlinks that a mail gateway wrapped")
}

// around returns the policies of the flags with others between them, or nil if there are none at all.
func (f *urlFlags) around(policies ...mhtml.Policy) mhtml.Policy {
	if f.unwrap {
		policies = slices.Insert(policies, 0, mhtml.Unwrap)
	}
	if len(f.mappings) > 0 {
		moved, _ := mhtml.Map(f.mappings...) // The flag has checked them.
		policies = append(policies, moved)
	}
	if len(policies) == 0 {
		return nil
	}
	return mhtml.Compose(policies...)
}

// rewriteFlags are shared by rewrite and imap.
type rewriteFlags struct {
	urlFlags
	to string
}

func (f *rewriteFlags) add(cmd *cobra.Command) {
	addChoice(cmd, &f.to, "to", "what a link to a part becomes", "cid", "absolute")
	f.urlFlags.add(cmd)
}

func (f *rewriteFlags) policy() mhtml.Policy {
	if f.to == "absolute" {
		return f.around(mhtml.ToAbsolute)
	}
	return f.around(mhtml.ToCID)
}
