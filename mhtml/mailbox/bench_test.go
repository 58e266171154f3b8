package mailbox_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

func BenchmarkRewrite(b *testing.B) {
	const totalSize = 20_000_000
	for _, size := range []int{2_000, 100_000} {
		messages := make([]string, totalSize/size)
		files := map[string]string{}
		for i := range messages {
			messages[i] = Newsletter(size, i)
			files[fmt.Sprintf("cur/%d:2,", i)] = messages[i]
		}
		mbox := mboxOf(messages...)
		inputs := map[string]string{"mbox": Write(b, filepath.Join(b.TempDir(), "mbox"), mbox), "maildir": writeTree(b, files)}
		for kind, path := range inputs {
			b.Run(fmt.Sprint(kind, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(mbox)))
				for b.Loop() {
					_, err := mailbox.Run(b.Context(), mailbox.Open([]string{path}, nil).Messages(), toCID, mailbox.ToWriter(io.Discard), nil)
					Must(b, err)
				}
			})
		}
	}
}

// BenchmarkMirror copies the corpus's mail, where the cost of each file counts most.
func BenchmarkMirror(b *testing.B) {
	folder := filepath.Dir(Corpus(b, "mail")[0])
	out := filepath.Join(b.TempDir(), "out")
	b.SetBytes(mailbox.Open([]string{folder}, nil).Size())
	b.ReportAllocs()
	for b.Loop() {
		in := mailbox.Open([]string{folder}, nil)
		sink, err := in.Mirror(out)
		Must(b, err)
		_, err = mailbox.Run(b.Context(), in.Messages(), toCID, sink, nil)
		Must(b, err)
		b.StopTimer()
		Must(b, os.RemoveAll(out))
		b.StartTimer()
	}
}
