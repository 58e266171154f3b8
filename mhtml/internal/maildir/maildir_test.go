package maildir

import "testing"

func TestResized(t *testing.T) {
	content := []byte("a\nb\r\n")
	for name, want := range map[string]string{
		"1.h,S=60,W=64:2,Sa": "1.h,S=5,W=6:2,Sa",
		"1.h,U=7,S=1":        "1.h,U=7,S=5",
		"S=1.h,S=x:2,S":      "S=1.h,S=x:2,S",
	} {
		if got := Resized(name, content); got != want {
			t.Errorf("%s became %s, want %s", name, got, want)
		}
	}
}

func TestUniqueName(t *testing.T) {
	for _, name := range []string{"1.h", "1.h:2,S", "1.h;2,", "1.h!2,", FileName("1.h", 3, "RS")} {
		if got := UniqueName(name); got != "1.h" {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

func TestFolderName(t *testing.T) {
	for level, want := range map[string]string{
		"": "%", "Work": "Work", "..": "%2E.", "New": "%4Eew", "a/b:100%": "a%2Fb%3A100%25", "Grüße": "Grüße",
	} {
		if got := FolderName(level); got != want {
			t.Errorf("%q became %q, want %q", level, got, want)
		}
	}
}
