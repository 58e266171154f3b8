package ascii

// Alphanumerics lists the letters and digits.
const Alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// Set is a set of bytes, for tests that are made of each byte of a text.
type Set [256]bool

// SetOf returns the set of the given bytes.
func SetOf(members string) *Set {
	var set Set
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// PrintableBut returns the set of the bytes from the space to the tilde, without the given ones.
func PrintableBut(leftOut string) *Set {
	set := SetOf(leftOut).Inverse()
	clear(set[:' '])
	clear(set['~'+1:])
	return set
}

// Inverse returns the set of all other bytes.
func (s *Set) Inverse() *Set {
	var inverse Set
	for c, isMember := range s {
		inverse[c] = !isMember
	}
	return &inverse
}
