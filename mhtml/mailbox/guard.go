package mailbox

import (
	"fmt"
	"os"
	"path/filepath"
)

// realPath resolves the links in a path, as far as it exists.
func realPath(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	if parent := filepath.Dir(absolute); parent != absolute {
		return filepath.Join(realPath(parent), filepath.Base(absolute))
	}
	return absolute
}

func contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// inputGuard holds the inputs that lie where outputs go, by their real paths.
type inputGuard map[string]bool

// guardInputs refuses an output that is an input. An output folder within an
// input folder must hold nothing yet, and is then left out of the input.
func (in *Input) guardInputs(output string) (inputGuard, error) {
	guard, target := inputGuard{}, realPath(output)
	targetInfo, _ := os.Stat(target) // Most often it does not exist yet.
	for _, path := range in.paths {
		info, err := os.Stat(path)
		if stdin, ok := in.opts.Stdin.(*os.File); ok && path == "-" {
			info, err = stdin.Stat()
		}
		if err != nil {
			continue
		}
		switch source := realPath(path); {
		case os.SameFile(info, targetInfo) && (info.Mode().IsRegular() || info.IsDir()):
			return nil, fmt.Errorf("%s: %w", output, ErrOverwritesInput)
		case contains(target, source):
			guard[source] = true
		case info.IsDir() && contains(source, target):
			if entries, _ := os.ReadDir(target); len(entries) > 0 || targetInfo != nil && !targetInfo.IsDir() {
				return nil, fmt.Errorf("%s lies within the input %s and is not empty: %w", output, path, ErrOverwritesInput)
			}
			if err := os.MkdirAll(target, 0o777); err != nil {
				return nil, err
			}
			if in.exclude, err = os.Stat(target); err != nil {
				return nil, err
			}
		}
	}
	return guard, nil
}

func (g inputGuard) check(output string) error {
	if len(g) == 0 {
		return nil
	}
	for path := realPath(output); path != filepath.Dir(path); path = filepath.Dir(path) {
		if g[path] {
			return fmt.Errorf("%s: %w", output, ErrOverwritesInput)
		}
	}
	return nil
}
