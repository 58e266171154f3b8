package mailbox_test

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	. "github.com/relink/relink/internal/testenv"
)

const (
	accessList  = "system.posix_acl_access"
	defaultList = "system.posix_acl_default"

	// oneMoreReader is "user::rw-, user:7:r--, group::---, mask::r--, other::---" in the kernel's form.
	oneMoreReader = "\x02\x00\x00\x00" +
		"\x01\x00\x06\x00\xff\xff\xff\xff" +
		"\x02\x00\x04\x00\x07\x00\x00\x00" +
		"\x04\x00\x00\x00\xff\xff\xff\xff" +
		"\x10\x00\x04\x00\xff\xff\xff\xff" +
		"\x20\x00\x00\x00\xff\xff\xff\xff"
)

func setAttribute(t *testing.T, path, name, value string) {
	t.Helper()
	err := unix.Setxattr(path, name, []byte(value), 0)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skipf("this file system has no %s", name)
	}
	Must(t, err)
}

func attribute(path, name string) string {
	value := make([]byte, 256)
	size, err := unix.Getxattr(path, name, value)
	if err != nil {
		return ""
	}
	return string(value[:size])
}

func TestInPlaceKeepsAttributes(t *testing.T) {
	root := writeTree(t, map[string]string{"a.eml": linked, "mbox": mboxOf(linked, linked), "bare.eml": linked})
	for _, name := range []string{"/a.eml", "/mbox"} {
		setAttribute(t, root+name, accessList, oneMoreReader)
		setAttribute(t, root+name, "user.label", "red")
	}
	setAttribute(t, root, defaultList, oneMoreReader)

	if summary, failures := inPlace(t, root, toCID); summary.Changed != 4 {
		t.Fatalf("got %+v, %q", summary, failures)
	}
	for _, name := range []string{"/a.eml", "/mbox"} {
		if attribute(root+name, accessList) != oneMoreReader || attribute(root+name, "user.label") != "red" {
			t.Errorf("%s lost an attribute", name)
		}
	}
	if attribute(root+"/bare.eml", accessList) != "" {
		t.Error("a file took on its folder's default list")
	}
}

func TestTheMaskOfAnAccessListGivesTheGroupNothing(t *testing.T) {
	root := writeTree(t, map[string]string{"a.eml": plain})
	setAttribute(t, root+"/a.eml", accessList, oneMoreReader)
	mirror(t, root+"/a.eml", root+"/b.eml", nil)
	if got := permOf(t, root+"/b.eml"); got != 0o600 {
		t.Errorf("got mode %o", got)
	}
}
