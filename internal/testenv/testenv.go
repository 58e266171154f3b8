// Package testenv gives tests their samples, the corpus, Chromium and Dovecot.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Program returns the path of a program. Without it a test is skipped, or under CI=true fails.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		tb.Fatalf("%s is not installed", names[0])
	}
	tb.Skipf("%s is not installed", names[0])
	return ""
}

// SamplePath returns the path of a file in the project's testdata folder.
func SamplePath(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "testdata", name)
}

// Sample returns a file from the project's testdata folder.
func Sample(tb testing.TB, name string) []byte { return Read(tb, SamplePath(name)) }

// Read returns a file's content.
func Read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	Must(tb, err)
	return data
}

// Write writes a file, and the folders that it needs.
func Write(tb testing.TB, path, content string) string {
	tb.Helper()
	Must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(tb, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Fataler is what testing.TB and rapid.T have in common.
type Fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Must ends a test on an error.
func Must(tb Fataler, err error) {
	if tb.Helper(); err != nil {
		tb.Fatalf("%v", err)
	}
}

// Glob returns the files that match a pattern, of which there must be some.
func Glob(tb testing.TB, pattern string) []string {
	tb.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no file matches %s (%v)", pattern, err)
	}
	return paths
}

// Corpus returns the files of some folders of the corpus of real messages, or skips the test.
func Corpus(tb testing.TB, folders ...string) (paths []string) {
	tb.Helper()
	root := os.Getenv("RELINK_CORPUS")
	if root == "" {
		tb.Skip("RELINK_CORPUS is not set")
	}
	for _, folder := range folders {
		paths = append(paths, Glob(tb, filepath.Join(root, folder, "*"))...)
	}
	return paths
}

// Allocated returns the bytes that a function allocates.
func Allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
