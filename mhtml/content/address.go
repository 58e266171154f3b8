package content

import (
	"strings"
)

// Address is one mailbox of an address field.
type Address struct {
	// Name is decoded. It is the sender's free text, and may itself look like an address.
	Name string
	// Address is as written. It is empty where a damaged field gives only a name.
	Address string
	// Group is the name of the group that holds the mailbox, or "".
	Group string
}

// String returns the mailbox for people to read, with its name in quotes where
// that could be taken for several names or for an address.
func (a Address) String() string {
	switch {
	case a.Name == "":
		return a.Address
	case a.Address == "":
		return quoteName(a.Name)
	}
	return quoteName(a.Name) + " <" + a.Address + ">"
}

func quoteName(name string) string {
	if !strings.ContainsAny(name, `()<>[]:;@\,"`) && !strings.Contains(name, "=?") {
		return name
	}
	name = strings.ReplaceAll(name, `\`, `\\`)
	return `"` + strings.ReplaceAll(name, `"`, `\"`) + `"`
}

// Addresses are the mailboxes of an address field, in order.
type Addresses []Address

// String returns the list for people to read, with its groups.
func (list Addresses) String() string {
	if len(list) == 1 && list[0].Group == "" {
		return list[0].String()
	}
	var out strings.Builder
	for i, a := range list {
		if i > 0 {
			out.WriteString(", ")
		}
		if a.Group != "" && (i == 0 || list[i-1].Group != a.Group) {
			out.WriteString(quoteName(a.Group) + ": ")
		}
		out.WriteString(a.String())
		if a.Group != "" && (i == len(list)-1 || list[i+1].Group != a.Group) {
			out.WriteByte(';')
		}
	}
	return out.String()
}
