package unwrap_test

import (
	"testing"

	"github.com/relink/relink/rewrite/unwrap"
)

func BenchmarkURL(b *testing.B) {
	for _, c := range []struct{ name, url string }{
		{"no wrapper", "https://www.example.org/minutes?year=2027"},
		{"Safe Links", "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fwww.example.org%2Fminutes&data=05&reserved=0"},
		{"Proofpoint v2", "https://urldefense.proofpoint.com/v2/url?u=https-3A__www.example.org_minutes&d=Dw&e="},
		{"Proofpoint v3", "https://urldefense.com/v3/__https://www.example.org/minutes*2027__;Iw!!x$"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				unwrap.URL(c.url)
			}
		})
	}
}
