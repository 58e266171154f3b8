package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"relink": main}) }

const projectRoot = "../.."

func copySamples(to string) error {
	return os.CopyFS(filepath.Join(to, "testdata"), os.DirFS(filepath.Join(projectRoot, "testdata")))
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(projectRoot, "testdata", "script"),
		Setup: func(env *testscript.Env) error {
			server, stop := startIMAP(env.T().Fatal)
			env.Defer(stop)
			env.Setenv("IMAP", server)
			env.Setenv("HOME", env.WorkDir)
			return copySamples(env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs relink and checks its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("relink", args[1:]...)); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func TestTerminalWriter(t *testing.T) {
	const text = "a\x1b[2J\r\nb\rc\u009b\u202eé\xff\t\n"
	for size := 1; size <= len(text); size++ {
		var out strings.Builder
		w := &terminalWriter{out: &out}
		for chunk := range slices.Chunk([]byte(text), size) {
			if _, err := w.Write(chunk); err != nil {
				t.Fatal(err)
			}
		}
		if want := `a\u001b[2J` + "\nb" + `\u000dc\u009b\u202e` + "é\ufffd\t\n"; out.String() != want {
			t.Errorf("in pieces of %d: got %q", size, out.String())
		}
	}
}
