package uri

import "testing"

func TestSplit(t *testing.T) {
	for url, want := range map[string]URI{
		"https://u@example.org:8/a/b?q#f?g": {"https:", "//u@example.org:8", "/a/b", "?q", "#f?g"},
		"//example.org?a/b":                 {Authority: "//example.org", Query: "?a/b"},
		"file:///c:/a":                      {Scheme: "file:", Authority: "//", Path: "/c:/a"},
		"cid:a@b":                           {Scheme: "cid:", Path: "a@b"},
		"1a:b":                              {Path: "1a:b"},
		"?#":                                {Query: "?", Fragment: "#"},
	} {
		if got := Split(url); got != want {
			t.Errorf("%s: got %+v, want %+v", url, got, want)
		}
	}
}

func TestHost(t *testing.T) {
	for url, want := range map[string][3]string{
		"HTTPS://a@b@Example.org:443/": {"a@b@", "Example.org", "example.org"},
		"http://example.org:443":       {"", "example.org:443", "example.org"},
		"http://example.org:":          {"", "example.org", "example.org"},
		"http://[::1]:8080/":           {"", "[::1]:8080", "[::1]"},
		"http://[::80]/":               {"", "[::80]", "[::80]"},
		"mailto:a@example.org":         {},
	} {
		u := Split(url)
		if got := [3]string{u.UserInfo(), u.HostPort(), u.Host()}; got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestEscapes(t *testing.T) {
	for got, want := range map[string]string{
		Escape("a b/é~", Component):       "a%20b%2F%C3%A9~",
		Escape("a b,c", Only(",")):        "a b%2Cc",
		Unescape("100%.png%2f%4"):         "100%.png/%4",
		UnescapeAllBut("%41%2f%zz", "/%"): "A%2F%25zz",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzURI(f *testing.F) {
	f.Add("https://u@example.org:443/a%2?q#f")
	f.Fuzz(func(t *testing.T, url string) {
		u := Split(url)
		if u.String() != url {
			t.Errorf("the components join to %q", u)
		}
		if len(u.UserInfo())+len(u.HostPort()) > len(u.Authority) {
			t.Errorf("the host %q is not from the authority", u.Host())
		}
		if got := Unescape(Escape(url, Component)); got != url {
			t.Errorf("it decodes to %q", got)
		}
	})
}
