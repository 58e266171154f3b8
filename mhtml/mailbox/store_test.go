package mailbox_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
)

func TestStoresAreCopiedWhole(t *testing.T) {
	for name, c := range map[string]struct {
		files   map[string]string
		outputs string
	}{
		"Thunderbird": {
			map[string]string{
				"Inbox": mboxOf(plain, plain), "Inbox.sbd/example.org": mboxOf(plain, plain), "Inbox.sbd/000001.eml": plain,
				"Inbox.sbd/example.org.sbd/2020.Q1": mboxOf(plain), "Trash": "", "Inbox.sbd/Empty.2020": "",
				"msgFilterRules.dat": "version=\"9\"\n", "popstate.dat": "# POP3 State File\n", "filterlog.html": "<p>", "feeds.json": "[]",
			},
			"Inbox/000001.eml.html Inbox/000001.html Inbox/000002.html Inbox/example.org/000001.html " +
				"Inbox/example.org/000002.html Inbox/example.org/2020.Q1.html",
		},
		"Apple export": {
			map[string]string{"Work.mbox/mbox": mboxOf(plain, plain), "Work/Old.mbox/mbox": mboxOf(plain), "Work.mbox/Info.plist": "<?xml?>"},
			"Work/000001.html Work/000002.html Work/Old/000001.html",
		},
		"Courier": {
			map[string]string{
				"cur/1.h:2,S": plain, "new/2.h": plain, "courierimapkeywords/:list": "Work\n\n1.h:0\n", "courierimapkeywords/.5.2.h": "Home\n",
				"courierimapuiddb": "1 2 3\n", "sieve/main.sieve": "keep;\n", "maildirfolder": "", "saved.eml": plain, "saved": plain,
			},
			"cur/1.h.html new/2.h.html saved.eml.html saved.html",
		},
		"new and tmp": {
			map[string]string{"a.eml": plain, "new/b.eml": plain, "tmp/c.eml": plain, "Drafts": "", "old.mbox": ""},
			"a.html new/b.html tmp/c.html",
		},
		"Maildir with only new": {
			map[string]string{"new/1700000000.M1P2.host": plain, "subscriptions": "Sent\n"},
			"new/1700000000.M1P2.host.html",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := writeTree(t, c.files)
			if got := outputNames(t, root); got != c.outputs {
				t.Errorf("got %s", got)
			}
			out := t.TempDir()
			if _, failures := mirror(t, root, out, nil); len(failures) > 0 {
				t.Errorf("got %q", failures)
			}
			expectTree(t, out, c.files)
		})
	}
}

func TestDamageInAStoreIsReported(t *testing.T) {
	root := writeTree(t, map[string]string{"Inbox": "\x00\x00 lost", "Inbox.msf": "index", "empty.eml": ""})
	if _, failures := mirror(t, root, t.TempDir(), nil); len(failures) != 2 {
		t.Errorf("got %q", failures)
	}
}

func TestRerunIntoAMaildir(t *testing.T) {
	root := writeTree(t, map[string]string{
		"cur/1.h,S=60:2,": linked, "cur/2.h:2,RS": plain, "cur/3.h:2,": plain, "cur/3.h:2,S": linked, "new/4.h": plain,
	})
	out := writeTree(t, map[string]string{
		"cur/1.h,S=99:2,": "longer", "new/2.h": "not yet read", "cur/3.h:2,": "twin", "cur/3.h:2,S": "twin", "cur/5.h:2,": "other mail",
	})
	mirror(t, root, out, nil)
	expectTree(t, out, map[string]string{
		"cur/1.h,S=69:2,": fixed(linked), "cur/2.h:2,RS": plain, "cur/3.h:2,": plain, "cur/3.h:2,S": fixed(linked), "new/4.h": plain,
		"cur/5.h:2,": "other mail",
	})
}

func TestCourierKeywordsFollowANewName(t *testing.T) {
	want := map[string]string{
		"courierimapkeywords/:list":       "Work\nHome\n\n1.h,S=60:0 1\n2.h,S=60:0\n",
		"courierimapkeywords/.7.2.h,S=60": "Later\n",
	}
	before := maps.Clone(want)
	for _, unique := range []string{"1.h", "2.h", "3.h"} {
		before["cur/"+unique+",S=60:2,S"] = linked
		want["cur/"+unique+",S=69:2,S"] = fixed(linked)
	}
	want["courierimapkeywords/1.h,S=69"] = "Work\nHome\n"
	want["courierimapkeywords/2.h,S=69"] = "Later\n"

	root := writeTree(t, before)
	out := t.TempDir()
	mirror(t, root, out, nil)
	expectTree(t, out, want)
	inPlace(t, root, toCID)
	expectTree(t, root, want)
}

func TestEmptyFileAlone(t *testing.T) {
	root := writeTree(t, map[string]string{"Trash": "", "Trash.msf": "index", "message": ""})
	summary, _ := mirror(t, root+"/Trash", root+"/copy", nil)
	if summary.Failed != 0 || len(Read(t, filepath.Join(root, "copy"))) != 0 {
		t.Errorf("got %+v", summary)
	}
	if _, failures := mirror(t, root+"/message", root+"/other", nil); len(failures) != 1 || !strings.Contains(failures[0], "empty") {
		t.Errorf("got %q", failures)
	}
}
