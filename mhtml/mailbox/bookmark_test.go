package mailbox_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/mailbox"
)

func TestBookmarksAndMailboxNames(t *testing.T) {
	root := writeTree(t, map[string]string{
		"a.eml": plain, "b/1.emlx": emlx(linked), "b/c.eml.gz": gzipped(linked), "b/d.webarchive": webArchive,
		"M/.Work.Old/cur/1.h:2,": plain, "M/cur/2.h:2,": linked, "list.txt.gz": gzipped(mboxOf(plain, linked)),
		"tb/Inbox": mboxOf(plain+">From here\n", linked), "tb/Inbox.sbd/example.org": mboxOf(linked),
	})
	in := mailbox.Open([]string{root}, nil)
	var bookmarks []*mailbox.Bookmark
	var contents, names []string
	_, err := mailbox.Run(t.Context(), in.Messages(), unchanged, &recorder{}, &mailbox.Options{Report: func(o *mailbox.Outcome) {
		bookmarks = append(bookmarks, o.Bookmark())
		contents = append(contents, string(o.Unquoted()))
		names = append(names, o.Mailbox())
	}})
	Must(t, err)
	want := []string{"M/Work/Old", "M", "", "b", "b", "b", "list", "list", "tb/Inbox", "tb/Inbox", "tb/Inbox/example.org"}
	if !slices.Equal(names, want) {
		t.Errorf("got %q", names)
	}

	Write(t, root+"/tb/Inbox", mboxOf(plain+">From here\n", linked, plain))
	for i, bookmark := range bookmarks {
		m, err := bookmark.Read()
		Must(t, err)
		_, err = m.Parse(nil)
		Must(t, err)
		if string(m.Unquoted()) != contents[i] || m.Mailbox() != names[i] {
			t.Errorf("%s holds %q", m.Name, m.Data)
		}
	}

	Write(t, root+"/a.eml", strings.ToUpper(plain))
	if _, err := bookmarks[2].Read(); !errors.Is(err, mailbox.ErrChanged) {
		t.Errorf("got %v", err)
	}
}
