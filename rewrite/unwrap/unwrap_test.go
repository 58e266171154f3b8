package unwrap_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/relink/relink/rewrite"
	"github.com/relink/relink/rewrite/unwrap"
)

func ExampleURL() {
	fmt.Println(unwrap.URL("https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fexample.org%2F%3Fa%3D1&data=05"))
	// Output: https://example.org/?a=1 true
}

func ExampleVendor() {
	remaining, _ := unwrap.URL("https://www.google.com/url?q=https://url.uk.m.mimecastprotect.com/s/AbC")
	fmt.Println(unwrap.Vendor(remaining))
	// Output: Mimecast
}

func TestUnwrapsMoreGateways(t *testing.T) {
	const encoded, target = "https%3a%2f%2fa.example%2fb%2520c%3fd%3d1%26copy%3d2", "https://a.example/b%20c?d=1&copy=2"
	for _, c := range []struct{ vendor, wrapped string }{
		{"Safe Links", "https://statics.teams.cdn.office.net/evergreen-assets/safelinks/1/atp-safelinks.html?url=" + encoded + "&locale=en"},
		{"Safe Links", "https://teams.public.onecdn.static.microsoft/evergreen-assets/safelinks/2/atp-safelinks.html?url=" + encoded},
		{"Safe Links", "https://outlook.office.com/mail/safelink.html?url=" + encoded + "&corid=1"},
		{"Trend Micro", "https://smex-ctp.trendmicro.com:443/wis/clicktime/v1/query?url=" + encoded + "&umid=1"},
		{"Sophos", "https://eu-west-1.protection.sophos.com?d=a.example&u=" + base64.StdEncoding.EncodeToString([]byte(target)) + "&i=x"},
		{"Sophos", "https://us-east-2.protection.sophos.com/?u=" + url.QueryEscape(base64.URLEncoding.EncodeToString([]byte(target)))},
		{"Check Point", "https://checkpoint.url-protection.com/v1/r01/url?o=" + encoded + "&g=x"},
		{"Check Point", "https://protect.checkpoint.com/v2/r01/___https:/a.example/b*20c?d=1&copy=2___.YzJ1"},
		{"Check Point", "https://url.avanan.click/v2/___https%3A//a.example/b%20c?d=1&copy=2___.YXAz"},
		{"Symantec", "https://clicktime.symantec.com/3Ab?u=" + encoded},
		{"Proofpoint", "https://urldefense.proofpoint.com/v1/url?u=" + encoded},
		{"Proofpoint", "https://urldefense.proofpoint.com/v2/url?u=https-3A__a.example_b-2520c-3Fd-3D1-26amp-3Bcopy-3D2&d=D"},
	} {
		got, _ := unwrap.URL(c.wrapped)
		if got != target || unwrap.Vendor(c.wrapped) != c.vendor || unwrap.Vendor(got) != "" {
			t.Errorf("%s of %q became %s", c.wrapped, unwrap.Vendor(c.wrapped), got)
		}
	}
}

func TestUnwraps(t *testing.T) {
	for wrapped, want := range map[string]string{
		"https://NAM02.safelinks.protection.outlook.com/ap/w-59584e83/?data=1&url=http%3A%2F%2Fa.example%2Fx%2520y%2Bz+": "http://a.example/x%20y+z+",
		"https://gcc01.safelinks.protection.office365.us/?url=mailto%3Ainfo%40a.example":                                 "mailto:info@a.example",
		"https://urldefense.proofpoint.com/v1/url?u=http://a.example/%3Fb%3D1&k=x":                                       "http://a.example/?b=1",
		"https://urldefense.proofpoint.com/v2/url?u=https-3A__a.example_b-5Fc-2Dd-2520&d=x":                              "https://a.example/b_c-d%20",
		"https://urldefense.com/v3/__https://a.example/?q=a*b*c%20__;KyM!!x!y$":                                          "https://a.example/?q=a+b#c%20",
		"https://urldefense.com/v3/__https://a.example/**Ex*y__;5pel5pysKg!!x$":                                          "https://a.example/日本x*y",
		"https://urldefense.us/v3/__https:/a.example/__;!!x$":                                                            "https://a.example/",
		"https://linkprotect.cudasvc.com/url?a=https%3a%2f%2fa.example&c=E,1":                                            "https://a.example",
		"https://secure-web.cisco.com/1aB-_/https%3A%2F%2Fa.example%2Fb%3Fc":                                             "https://a.example/b?c",
		"https://www.google.co.uk/url?sa=t&q=&url=https://a.example/#part":                                               "https://a.example/#part",
		"https://www.google.com/url?q=https%3A%2F%2Fwww.google.com%2Furl%3Fq%3Djavascript%3A1":                           "https://www.google.com/url?q=javascript:1",
	} {
		got, ok := unwrap.URL(wrapped)
		if got != want || !ok {
			t.Errorf("%s\n got %s\nwant %s", wrapped, got, want)
		}
	}
}

func TestStaysWrapped(t *testing.T) {
	const target = "url=https%3A%2F%2Fa.example"
	for _, wrapped := range []string{
		"https://x.safelinks.protection.outlook.com.evil.example/?" + target,
		"https://notsafelinks.protection.outlook.com/?" + target,
		"https://x.safelinks.protection.outlook.com@evil.example/?" + target,
		`https://evil.example\.safelinks.protection.outlook.com/?` + target,
		"https://google.com.evil.example/url?" + target,
		"https://www.google.com/search?" + target,
		"https://www.trendmicro.com/?" + target,
		"https://protect-eu.mimecast.com/s/AbC?domain=a.example",
		"https://protect.checkpoint.com/v2/___https://a.example/cut",
		"https://x.safelinks.protection.outlook.com/?url=javascript%3Aalert(1)",
		"https://x.safelinks.protection.outlook.com/?url=file%3A%2F%2F%2Fetc",
		"https://x.safelinks.protection.outlook.com/?url=https%253A%252F%252Fa.example",
		"https://urldefense.com/v3/__https://a.example/**Z__;YQ!!x$",
		"https://urldefense.com/v3/__https://a.example/",
	} {
		got, ok := unwrap.URL(wrapped)
		if ok || got != wrapped {
			t.Errorf("%s became %s", wrapped, got)
		}
	}
}

func TestNestedInAnyOrder(t *testing.T) {
	prefixed := func(prefix string) func(string) string {
		return func(s string) string { return prefix + url.QueryEscape(s) }
	}
	wrappers := []func(string) string{
		prefixed("https://x.safelinks.protection.outlook.com/?url="), prefixed("https://urldefense.proofpoint.com/v1/url?u="),
		prefixed("https://linkprotect.cudasvc.com/url?a="), prefixed("https://secure-web.cisco.com/1/"), prefixed("https://www.google.com/url?q="),
		func(s string) string { return "https://urldefense.com/v3/__" + s + "__;!!x$" },
		func(s string) string {
			return "https://urldefense.proofpoint.com/v2/url?u=" + strings.NewReplacer("-", "-2D", "_", "-5F", "%2F", "_", "%", "-").Replace(url.QueryEscape(s))
		},
	}
	const target = "https://a.example/a-b_c%20d%2525?e=f&g=%26+h"
	rapid.Check(t, func(t *rapid.T) {
		wrapped := target
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 1, 5).Draw(t, "order") {
			wrapped = wrappers[i](wrapped)
		}
		got, _ := unwrap.URL(wrapped)
		if got != target {
			t.Fatalf("%s became %s", wrapped, got)
		}
	})
}

func FuzzURL(f *testing.F) {
	f.Add("https://urldefense.com/v3/__https://a.example/**Ex*y__;5pel5pysKg!!x$")
	f.Add("https://www.google.com/url?q=https://secure-web.cisco.com/1/mailto%3Aa")
	f.Fuzz(func(t *testing.T, wrapped string) {
		got, ok := unwrap.URL(wrapped)
		scheme := rewrite.Scheme(got)
		if ok && scheme != "http" && scheme != "https" && scheme != "mailto" || !ok && got != wrapped {
			t.Fatalf("%q became %q", wrapped, got)
		}
	})
}
