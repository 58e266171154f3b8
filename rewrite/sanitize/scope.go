package sanitize

import (
	"bytes"
	"strings"

	"github.com/relink/relink/internal/ascii"
)

// IsScope reports whether a name is valid as Options.Scope.
func IsScope(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return name != "" && strings.IndexByte(letters, name[0]) >= 0 && strings.Trim(name, letters+"0123456789-") == ""
}

// appendPrefix appends what makes a name the box's own, if there is a box.
func (o *Options) appendPrefix(out []byte) []byte {
	if o.Scope == "" {
		return out
	}
	out = append(out, o.Scope...)
	return append(out, '-')
}

// anchor scopes the id in a fragment such as "#top".
func (o *Options) anchor(fragment string) string {
	if o.Scope == "" {
		return fragment
	}
	return "#" + o.Scope + "-" + fragment[len("#"):]
}

// naming is how an attribute's value is scoped.
type naming uint8

const (
	noNames naming = iota
	oneName
	nameList // separated by white space
)

// namingOf takes an attribute's name in lower case.
func (o *Options) namingOf(attribute []byte) naming {
	switch {
	case o.Scope == "":
		return noNames
	case string(attribute) == "id" || string(attribute) == "name":
		return oneName
	case string(attribute) == "headers" || string(attribute) == "class" && o.Fragment:
		return nameList
	}
	return noNames
}

// appendScopedNames appends a value, unescaped, with the prefix before each name that begins within it.
// AtStart says that the value begins where a name does.
func (o *Options) appendScopedNames(out, value []byte, how naming, atStart bool) []byte {
	for _, c := range value {
		isSeparator := how == nameList && ascii.IsSpace(c)
		if atStart && !isSeparator && how != noNames {
			out = o.appendPrefix(out)
		}
		atStart = isSeparator
		out = append(out, c)
	}
	return out
}

// appendDataName appends the name of a data-* attribute.
func (o *Options) appendDataName(out, name []byte) []byte {
	if !o.Fragment {
		return append(out, name...)
	}
	out = append(out, "data-mail-"...)
	return append(out, bytes.TrimPrefix(name, []byte("data-"))...)
}

// appendScopedAttribute appends one of the allowed attributes that hold names, and no other attribute.
func (o *Options) appendScopedAttribute(out, name, value []byte) []byte {
	switch string(name) {
	case "class", "id", "name", "headers":
		how := o.namingOf(name)
		if how != noNames {
			value = o.appendScopedNames(make([]byte, 0, 256), value, how, true)
		}
		return appendAttribute(out, name, value)
	}
	if isDataAttribute(name) {
		return appendAttribute(out, o.appendDataName(make([]byte, 0, 64), name), value)
	}
	return out
}
