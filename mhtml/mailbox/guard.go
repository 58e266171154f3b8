package mailbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// ErrOverwritesInput is wrapped by the error for an output path that would replace an input.
var ErrOverwritesInput = errors.New("the output would overwrite an input")

// guard keeps outputs off the inputs. It knows files by their identity, not
// their path, so no link and no other spelling of a name gets past it.
type guard struct {
	// fresh is the output path and a separator if nothing was there, so that no input can lie below it.
	fresh string
	// folders holds the real paths of the input folders that lie within the output.
	folders []string
	// files lists the input, which is needed only once an output would replace something.
	files func() map[fileID]bool
}

// newGuard refuses an output that is an input. An output folder within an input
// folder must hold nothing yet, and is then left out of the input.
func (in *Input) newGuard(output string) (*guard, error) {
	outputInfo, err := os.Stat(output)
	isFresh := errors.Is(err, fs.ErrNotExist)
	g := &guard{files: sync.OnceValue(in.fileIDs)}
	if isFresh {
		g.fresh = output + string(filepath.Separator)
	}
	realOutput := realPath(output)
	for _, path := range in.paths {
		info := in.stat(path)
		if info == nil {
			continue
		}
		if os.SameFile(info, outputInfo) && (info.Mode().IsRegular() || info.IsDir()) {
			return nil, fmt.Errorf("%s: %w", output, ErrOverwritesInput)
		}
		if !info.IsDir() {
			continue
		}
		folder := realPath(path)
		if contains(realOutput, folder) {
			g.folders = append(g.folders, folder)
		}
		if contains(folder, realOutput) {
			if !isFresh && !isEmptyFolder(output) {
				return nil, fmt.Errorf("%s lies within the input %s and is not empty: %w", output, path, ErrOverwritesInput)
			}
			if err := in.leaveOut(output); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

// check refuses a path that is an input file, or lies in an input folder.
func (g *guard) check(path string) error {
	if g.fresh != "" && strings.HasPrefix(path, g.fresh) {
		return nil
	}
	for _, folder := range g.folders {
		if contains(folder, realPath(path)) {
			return fmt.Errorf("%s: %w", path, ErrOverwritesInput)
		}
	}
	info, err := os.Stat(path)
	if err == nil && g.files()[idOf(path, info)] {
		return fmt.Errorf("%s: %w", path, ErrOverwritesInput)
	}
	return nil
}

// leaveOut makes the output folder, so that the walk over the input can recognize it.
func (in *Input) leaveOut(output string) (err error) {
	if err := os.MkdirAll(output, 0o777); err != nil {
		return err
	}
	in.outputFolder, err = os.Stat(output)
	return err
}

// fileIDs lists every file of the input, in whatever shard, and mail or not.
func (in *Input) fileIDs() map[fileID]bool {
	ids := map[fileID]bool{}
	var add func(path string, followFolder bool)
	add = func(path string, followFolder bool) {
		info := in.stat(path)
		switch {
		case info == nil:
		case info.Mode().IsRegular():
			ids[idOf(path, info)] = true
		case info.IsDir() && followFolder && !os.SameFile(info, in.outputFolder):
			entries, _ := os.ReadDir(path) // Reading the input reports a failure.
			for _, entry := range entries {
				add(path+string(filepath.Separator)+entry.Name(), entry.IsDir())
			}
		}
	}
	for _, path := range in.paths {
		add(path, true)
	}
	return ids
}

// stat describes what a path of the input leads to, or returns nil.
func (in *Input) stat(path string) fs.FileInfo {
	if path == stdinPath {
		return in.stdinInfo()
	}
	info, _ := os.Stat(path) // Reading the input reports a failure.
	return info
}

// stdinInfo describes the file that standard input comes from, or returns nil.
func (in *Input) stdinInfo() fs.FileInfo {
	stdin, ok := in.opts.Stdin.(*os.File)
	if !ok {
		return nil
	}
	info, err := stdin.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

func isEmptyFolder(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// realPath returns an absolute path with the links resolved, as far as it exists.
func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		parent := filepath.Dir(path)
		if parent == path {
			return path
		}
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	if filepath.IsAbs(resolved) {
		return resolved
	}
	// filepath.Abs would go up from the working folder as the shell names it, which may be through a link.
	workingFolder, err := os.Getwd()
	if err != nil {
		return resolved
	}
	return filepath.Join(realPath(workingFolder), resolved)
}

// contains reports whether path is folder or lies within it. Both must be real paths.
func contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
