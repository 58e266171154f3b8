package cfb_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/richardlehane/mscfb"
	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
)

// streams lists the streams below an entry by path. Like mscfb, it drops the control character that begins some names.
func streams(entry *cfb.Entry, folder string) map[string]string {
	all := map[string]string{}
	for _, child := range entry.Children {
		name := path.Join(folder, strings.TrimLeft(child.Name, "\x01\x02\x03\x05"))
		if !child.IsStorage {
			all[name] = string(child.Data)
		}
		maps.Copy(all, streams(child, name))
	}
	return all
}

// checkReaders compares what this package and an independent one read.
func checkReaders(tb Fataler, data []byte) map[string]string {
	tb.Helper()
	other, err := mscfb.New(bytes.NewReader(data))
	Must(tb, err)
	theirs := map[string]string{}
	for _, file := range other.File {
		if !file.FileInfo().IsDir() {
			content, err := io.ReadAll(file)
			Must(tb, err)
			theirs[path.Join(path.Join(file.Path...), file.Name)] = string(content)
		}
	}
	file := cfb.Read(data)
	if file.Damaged || !maps.Equal(streams(file.Root, ""), theirs) {
		tb.Fatalf("the readers differ (damaged: %v)", file.Damaged)
	}
	return theirs
}

func drawStorage(t *rapid.T, depth int) *cfb.Entry {
	storage := &cfb.Entry{IsStorage: true}
	for i := range rapid.IntRange(0, 7).Draw(t, "count") {
		size := rapid.SampledFrom([]int{0, 1, 64, 65, 4095, 4096, 4097, 70_000}).Draw(t, "size")
		child := &cfb.Entry{Data: bytes.Repeat([]byte{byte(i), byte(depth), 7}, size)[:size]}
		if depth > 0 && rapid.Bool().Draw(t, "storage") {
			child = drawStorage(t, depth-1)
		}
		child.Name = fmt.Sprint(rapid.StringMatching(`n[a-zé😀]{1,9}`).Draw(t, "name"), i)
		storage.Children = append(storage.Children, child)
	}
	return storage
}

func TestWriteAndRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root := drawStorage(t, 2)
		if !maps.Equal(checkReaders(t, cfb.Write(root)), streams(root, "")) {
			t.Fatal("the streams changed")
		}
	})
}

// Past 7 MB the header cannot list the whole FAT.
func TestLargeFile(t *testing.T) {
	root := &cfb.Entry{IsStorage: true}
	for i := range 160 {
		root.Children = append(root.Children, &cfb.Entry{Name: fmt.Sprint("s", i), Data: bytes.Repeat([]byte{byte(i)}, 100_000)})
	}
	if !maps.Equal(checkReaders(t, cfb.Write(root)), streams(root, "")) {
		t.Fatal("the streams changed")
	}
}

func TestCorpus(t *testing.T) {
	for _, name := range Corpus(t, "msg") {
		t.Run(filepath.Base(name), func(t *testing.T) { checkReaders(t, Read(t, name)) })
	}
}
