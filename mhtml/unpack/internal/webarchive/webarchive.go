// Package webarchive reads the property lists in which Safari saves pages.
package webarchive

import (
	"bytes"

	"howett.net/plist"

	"github.com/relink/relink/mhtml/unpack/internal/budget"
)

// Archive is a page or a frame, with what it loads.
type Archive struct {
	Main      Resource
	Resources []Resource
	Frames    []*Archive
}

// Resource is one response.
type Resource struct {
	URL       string
	MediaType string
	Charset   string
	Data      []byte
}

// Read reads an archive, in binary form or in XML. It is nil if the data holds no page.
func Read(data []byte, b *budget.Budget) (a *Archive, damaged bool, err error) {
	if bytes.HasPrefix(data, []byte("bplist")) {
		data, damaged, err = checkBinary(data, b)
	} else {
		data, damaged, err = checkXML(data, b)
	}
	if err != nil {
		return nil, false, err
	}
	top, ok := decode(data)
	if !ok {
		return nil, true, nil
	}
	a, err = readArchive(top, b)
	return a, damaged, err
}

// decode calls the library, which passes on the panics that some bad input causes.
func decode(data []byte) (top any, ok bool) {
	defer func() { _ = recover() }() // Then ok stays false.
	_, err := plist.Unmarshal(data, &top)
	return top, err == nil
}

// readArchive takes a value of the wrong type for a missing one.
func readArchive(value any, b *budget.Budget) (*Archive, error) {
	fields, _ := value.(map[string]any)
	main, found := readResource(fields["WebMainResource"])
	if !found {
		return nil, nil
	}
	if err := b.AddPart(); err != nil {
		return nil, err
	}
	a := &Archive{Main: main}
	resources, _ := fields["WebSubresources"].([]any)
	for _, value := range resources {
		if err := b.AddPart(); err != nil {
			return nil, err
		}
		if resource, found := readResource(value); found {
			a.Resources = append(a.Resources, resource)
		}
	}
	frames, _ := fields["WebSubframeArchives"].([]any)
	for _, value := range frames {
		frame, err := readArchive(value, b)
		if err != nil {
			return nil, err
		}
		if frame != nil {
			a.Frames = append(a.Frames, frame)
		}
	}
	return a, nil
}

func readResource(value any) (r Resource, found bool) {
	fields, _ := value.(map[string]any)
	r.URL, _ = fields["WebResourceURL"].(string)
	r.MediaType, _ = fields["WebResourceMIMEType"].(string)
	r.Charset, _ = fields["WebResourceTextEncodingName"].(string)
	r.Data, found = fields["WebResourceData"].([]byte)
	return r, found
}
