package unpack

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"

	"github.com/relink/relink/internal/uri"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack/internal/webarchive"
	"github.com/relink/relink/rewrite"
)

func isXMLWebArchive(head []byte) bool {
	return startsPropertyList(head) && bytes.Contains(head, []byte("<key>Web"))
}

// convertWebArchive writes an archive as Chromium would: one flat multipart/related with the page first.
func (j *job) convertWebArchive(data []byte, name string) ([]byte, error) {
	archive, damaged, err := webarchive.Read(data, j.budget)
	if err != nil {
		return nil, err
	}
	if archive == nil && damaged {
		return nil, notMailError("it is a Safari web archive or another property list, too damaged to be read")
	}
	if archive == nil {
		return nil, notMailError("it is a property list that holds no web page")
	}
	f := flattener{job: j, located: map[string]bool{}}
	if err := f.addPage(archive, ""); err != nil {
		return nil, err
	}
	if damaged {
		j.note(DamagedWebArchive)
		original, err := j.attach(attachment{name: name, mediaType: "application/x-webarchive", content: data}.kept())
		if err != nil {
			return nil, err
		}
		f.parts = append(f.parts, original)
	}
	top := mhtml.NewMultipart("related", f.parts...)
	top.Header.Set("MIME-Version", "1.0")
	if title := titleOf(archive.Main); title != "" {
		top.Header.Set("Subject", encodeText(title))
	}
	top.Header.Set("From", "<Saved by Safari>")
	return top.Bytes()
}

// titleOf returns the title of a page, if it stands near the start.
func titleOf(page webarchive.Resource) string {
	const searched, longest = 256 << 10, 1 << 10
	if page.MediaType != "text/html" {
		return ""
	}
	text, _ := rewrite.Decode(page.Data[:min(len(page.Data), searched)], rewrite.SyntaxHTML, &rewrite.Options{Charset: page.Charset})
	tokens := html.NewTokenizer(bytes.NewReader(text))
	for tokens.Next() != html.ErrorToken {
		name, _ := tokens.TagName()
		if string(name) == "body" {
			break
		}
		if string(name) == "title" && tokens.Next() == html.TextToken {
			title := tokens.Text()
			return oneLine(strings.Join(strings.Fields(string(title[:min(len(title), longest)])), " "))
		}
	}
	return ""
}

// flattener lists the resources of a page and of its frames.
type flattener struct {
	job      *job
	parts    []*mhtml.Draft
	located  map[string]bool // the URLs that have a part
	frameIDs int
}

func (f *flattener) addPage(page *webarchive.Archive, contentID string) error {
	main := page.Main
	frameIDs := map[*webarchive.Archive]string{}
	main.Data = f.linkMovedFrames(page, frameIDs)
	if err := f.add(main, contentID); err != nil {
		return err
	}
	for _, resource := range page.Resources {
		if f.located[locationOf(resource)] || uri.Scheme(resource.URL) == "data" {
			continue // Each frame has its own copy of what it shares. A data: URL needs no part.
		}
		if err := f.add(resource, ""); err != nil {
			return err
		}
	}
	for _, frame := range page.Frames {
		if err := f.addPage(frame, frameIDs[frame]); err != nil {
			return err
		}
	}
	return nil
}

func locationOf(resource webarchive.Resource) string {
	location, _ := uri.CutFragment(resource.URL)
	return location
}

func (f *flattener) add(resource webarchive.Resource, contentID string) error {
	if err := f.job.budget.CheckHeader(len(resource.URL) + len(resource.MediaType) + len(resource.Charset)); err != nil {
		return err
	}
	d := &mhtml.Draft{Body: resource.Data}
	location := locationOf(resource)
	if location != "" && (contentID != "" || !f.located[location]) {
		f.located[location] = true
		d.SetLocation(location)
	}
	if contentID != "" {
		d.Header.Set("Content-ID", "<"+contentID+">")
	}
	mediaType := cleanType(resource.MediaType)
	if strings.HasPrefix(mediaType, "message/") {
		mediaType = genericType
	}
	encoding := "base64"
	if strings.HasPrefix(mediaType, "text/") && utf16Label(resource.Data) == "" {
		encoding = "quoted-printable"
	}
	d.Header.Set("Content-Transfer-Encoding", encoding)
	d.Header.SetContentType(mediaType, parameter("charset", oneLine(resource.Charset)))
	f.parts = append(f.parts, d)
	return nil
}
