package webarchive

import (
	"bytes"
	"encoding/xml"
	"slices"

	"github.com/relink/relink/mhtml/unpack/internal/budget"
)

// checkXML holds a property list in XML to the limits, which the library does not.
// Of one that is cut off, it keeps the dictionaries that are whole.
func checkXML(data []byte, b *budget.Budget) (checked []byte, damaged bool, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	var open, openAtCut []string
	cut := 0
	for {
		token, _ := decoder.RawToken() // After an error there is no token.
		switch token := token.(type) {
		case nil:
			return withEndTags(data[:cut:cut], openAtCut), true, nil
		case xml.StartElement:
			open = append(open, token.Name.Local)
			if err := b.CheckDepth(len(open)); err != nil {
				return nil, false, err
			}
			if err := b.Spend(memoryOf(token.Name.Local == "dict")); err != nil {
				return nil, false, err
			}
		case xml.EndElement:
			if len(open) <= 1 {
				return data[:decoder.InputOffset()], false, nil
			}
			open = open[:len(open)-1]
			if token.Name.Local == "dict" {
				cut = int(decoder.InputOffset())
				openAtCut = append(openAtCut[:0], open...)
			}
		}
	}
}

func withEndTags(text []byte, open []string) []byte {
	for _, name := range slices.Backward(open) {
		text = append(text, "</"+name+">"...)
	}
	return text
}

// memoryOf estimates the memory that the library takes for a value, apart from its content.
func memoryOf(isDictionary bool) int64 {
	if isDictionary {
		return 512
	}
	return 64
}
