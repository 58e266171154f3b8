//go:build linux

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/relink/relink/internal/testenv"
)

// writeRepeated writes a file of about size bytes, without holding it in memory.
func writeRepeated(b *testing.B, head, repeated, tail string, size int) string {
	f, err := os.Create(filepath.Join(b.TempDir(), "input"))
	testenv.Must(b, err)
	w := bufio.NewWriter(f)
	_, _ = io.WriteString(w, head) // Flush reports a failure.
	for range size / len(repeated) {
		_, _ = io.WriteString(w, repeated)
	}
	_, _ = io.WriteString(w, tail)
	testenv.Must(b, w.Flush())
	testenv.Must(b, f.Sync()) // or the kernel writes it out during the timing
	testenv.Must(b, f.Close())
	return f.Name()
}

// BenchmarkCommand times whole processes of the binary that "make build" writes, and reports their peak memory.
func BenchmarkCommand(b *testing.B) {
	binary := filepath.Join(projectRoot, "bin", "relink")
	if _, err := os.Stat(binary); err != nil {
		b.Skip("run make build first")
	}
	message := sample(b)
	head, tail, _ := strings.Cut(message, "Content-Transfer-Encoding: base64\r\n\r\n")
	head += "Content-Transfer-Encoding: base64\r\n\r\n"
	line := tail[:strings.IndexByte(tail, '\n')+1]
	withImage := func(size int) string { return writeRepeated(b, head, line, tail, size) }
	small, large := withImage(0), withImage(100e6)
	const separator = "From news@example.org Fri Jan  1 09:00:00 2027\r\n"
	mbox := writeRepeated(b, "", separator+head+strings.Repeat(line, 550)+tail+"\r\n"+separator+message+"\r\n", "", 2e9)
	for _, c := range []struct{ name, input, command string }{
		{"rewrite/8KB", small, "relink rewrite"},
		{"links/8KB", small, "relink links"},
		{"convert/8KB", small, "relink convert"},
		{"render/8KB", small, "relink render"},
		{"text/8KB", small, "relink convert --format text"},
		{"extract/8KB", small, "relink extract --part 1.2"},
		{"rewrite/100MB", large, "relink rewrite"},
		{"links/100MB", large, "relink links"},
		{"convert/100MB", large, "relink convert"},
		{"render/100MB", large, "relink render"},
		{"text/100MB", large, "relink convert --format text"},
		{"extract/100MB", large, "relink extract --part 1.2"},
		{"mbox/2GB/one-core", mbox, "taskset -c 0 relink rewrite"},
		{"mbox/2GB/two-cores", mbox, "taskset -c 0,1 relink rewrite"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var peak int64
			for b.Loop() {
				args := append(strings.Fields(strings.Replace(c.command, "relink", binary, 1)), c.input)
				cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
				testenv.Must(b, cmd.Run())
				peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			b.ReportMetric(float64(peak)*1024/1e6, "peak-MB")
		})
	}
}
