package convert

import (
	"mime"
	"strings"

	"github.com/emersion/go-message/mail"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

// copyMainHeaders gives an archive the addresses, subject and date of the message that it was made from.
func copyMainHeaders(archive *mhtml.Draft, top *mhtml.Part) {
	for _, name := range []string{"Date", "Subject", "Cc", "To", "From"} { // The last one set is written first.
		values := top.EncodedHeaders(name)
		if len(values) == 0 {
			continue
		}
		isAddressList := name != "Date" && name != "Subject"
		value := values[0]
		if isAddressList {
			value = strings.Join(values, ", ")
		}
		switch {
		case ascii.ValidPrint(value): // Decoding a name could make separators of its commas.
		case isAddressList:
			value = encodeAddresses(content.ParseAddresses(value))
		default:
			value = mime.BEncoding.Encode("utf-8", top.Header(name))
		}
		archive.Header.Set(name, value)
	}
}

func encodeAddresses(addresses content.Addresses) string {
	encoded := make([]string, len(addresses))
	for i, a := range addresses {
		if a.Address == "" { // Only an empty group can hold a name alone.
			encoded[i] = mime.BEncoding.Encode("utf-8", a.Name) + " :;"
			continue
		}
		encoded[i] = (&mail.Address{Name: a.Name, Address: a.Address}).String()
	}
	return strings.Join(encoded, ", ")
}
