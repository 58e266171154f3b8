package uniquename

import "testing"

func TestClaim(t *testing.T) {
	taken := Set{}
	taken.Add("A-3.png")
	for _, c := range [][2]string{{"a", "a.png"}, {"A", "A-2.png"}, {"a", "a-4.png"}, {"a-2", "a-2-2.png"}, {"b", "b.png"}} {
		if got := taken.Claim(c[0], ".png"); got != c[1] {
			t.Errorf("%s became %s, want %s", c[0], got, c[1])
		}
	}
}
