package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/mhtml/imapbatch"
)

// settings hashes the flags that decide what a rewrite gives. Only a hash is stored,
// as a URL among them may hold a secret.
//
// State files hold the result, and another value makes --replace start over. So the
// text must stay as it is, and a new flag adds to it only when that flag is given.
func (f *imapFlags) settings() string {
	var mappings []string
	for _, mapping := range f.links.mappings {
		mappings = append(mappings, "{"+mapping.Old+" "+mapping.New+"}")
	}
	parse := &f.parse
	text := fmt.Sprintf("%s%t [%s] {%s %t [] %d %d %d %d %d %d}",
		f.links.to, f.links.unwrap, strings.Join(mappings, " "), parse.Base, parse.Strict,
		parse.MaxSize, parse.MaxDepth, parse.MaxParts, parse.MaxHeader, parse.MaxNesting, parse.MaxOutput)
	if f.links.parts.embed.enabled {
		text += " embed"
	}
	return fmt.Sprintf("%x", xxh3.HashString(text))
}

// defaultStatePath follows the XDG base directory specification. Each account and shard has a file.
func defaultStatePath(job *imapbatch.Job) (string, error) {
	folder := os.Getenv("XDG_STATE_HOME")
	if runtime.GOOS == "windows" && folder == "" {
		folder = os.Getenv("LocalAppData")
	}
	if !filepath.IsAbs(folder) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the state file (%w): name one with --state", err)
		}
		folder = filepath.Join(home, ".local", "state")
	}
	name := fmt.Sprintf("imap-%016x", xxh3.HashString(job.Source.String()))
	if job.Shard.Count > 1 {
		name += fmt.Sprintf("-%d-of-%d", job.Shard.Index, job.Shard.Count)
	}
	return filepath.Join(folder, "relink", name+".db"), nil
}
