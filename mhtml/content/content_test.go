package content_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

const attached = "Content-Disposition: attachment"

// describe lists bodies as KIND:SECTION, then inline files as +NAME and attachments as NAME.
func describe(t *testing.T, c *content.Content) string {
	t.Helper()
	prose, err := c.Prose(nil)
	Must(t, err)
	var list []string
	for _, body := range c.Bodies {
		kind := []string{"html", "text", "image", "forwarded", "invitation", "encrypted"}[body.Kind]
		list = append(list, kind+":"+body.Part.Section())
	}
	for _, file := range c.Files(prose.Displays) {
		if file.Inline {
			file.Filename = "+" + file.Filename
		}
		list = append(list, file.Filename)
	}
	return strings.Join(list, " ")
}

func TestBodiesAndFiles(t *testing.T) {
	png := func(headers ...string) string { return Base64("image/png; name=a.png", PNG(2, 2), headers...) }
	pdf := func(headers ...string) string {
		return Base64("application/pdf; name=a.pdf", []byte("%PDF-"), headers...)
	}
	const id = "Content-ID: <a>"
	const event = "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:a\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
	invitation := Multipart("alternative", plain("a"), Part("text/calendar; method=REQUEST", event))
	for name, c := range map[string]struct{ message, want string }{
		"displayed picture":    {Multipart("related", html("<img src=cid:a>"), png(id)), "html:1 +a.png"},
		"picture in a rule":    {Multipart("related", html("<style>p{background:url(cid:a)}</style>"), png(id)), "html:1 +a.png"},
		"unreferenced file":    {Multipart("related", html("a"), pdf(id)), "html:1 a.pdf"},
		"file used as picture": {Multipart("related", html("<img src=cid:a>"), pdf(id)), "html:1 a.pdf"},
		"linked picture":       {Multipart("related", html("<a href=cid:a>a</a>"), png(id)), "html:1 a.png"},
		"marked attachment":    {Multipart("mixed", html("<img src=cid:a><audio src=cid:a>"), png(id, attached)), "html:1 a.png"},
		"picture between text": {Multipart("mixed", plain("a"), png(), plain("b")), "text:1 image:2 text:3 +a.png"},
		"TIFF":                 {Multipart("related", html("<img src=cid:a>"), Part("image/tiff; name=a.tif", "II*", id)), "html:1 a.tif"},
		"named text after":     {Multipart("mixed", plain("a"), Part("text/csv; name=a.csv", "a"), Part("text/html; name=b.htm", "b")), "text:1 a.csv b.htm"},
		"named page inline":    {Multipart("mixed", plain("a"), html("b", "Content-Disposition: inline; filename=b.htm")), "text:1 html:2 b.htm"},
		"named text first":     {Multipart("mixed", Part("text/plain; name=a.txt", "a")), "text:1 +a.txt"},
		"alternatives":         {Multipart("alternative", plain("a"), html("a"), pdf()), "html:2 a.pdf"},
		"file in the other alternative": {
			Multipart("alternative", Multipart("mixed", plain("a"), pdf()), html("a")), "html:2 a.pdf",
		},
		"forwarded inline": {
			Multipart("mixed", plain("a"), Part("message/rfc822", Multipart("mixed", html("b"), pdf()))), "text:1 forwarded:2.TEXT html:2.1 a.pdf",
		},
		"forwarded as a file":  {Multipart("mixed", plain("a"), Part("message/rfc822", plain("b"), attached)), "text:1 part-2.eml"},
		"S/MIME":               {Base64("application/pkcs7-mime; smime-type=enveloped-data; name=smime.p7m", []byte("a")), "encrypted:1 smime.p7m"},
		"PGP in the text":      {plain("\r\n-----BEGIN PGP MESSAGE-----\r\n\r\nAAAA\r\n-----END PGP MESSAGE-----\r\n"), "encrypted:1 part-1.txt"},
		"invitation":           {invitation, "invitation:2 text:1 invite.ics"},
		"invitation and copy":  {Multipart("mixed", invitation, Base64("application/ics; name=a.ics", []byte(event), attached)), "invitation:1.2 text:1.1 a.ics"},
		"invitation and other": {Multipart("mixed", invitation, Part("text/calendar; name=a.ics", "other", attached)), "invitation:1.2 text:1.1 invite.ics a.ics"},
		"attached calendar":    {Multipart("mixed", plain("a"), Part("text/calendar; name=a.ics", event, attached)), "text:1 a.ics"},
		"uuencoded file":       {plain("a\r\n\r\nbegin 644 a.bin\r\n#86)C\r\n`\r\nend\r\n"), "text:1 a.bin"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, describe(t, content.Of(parse(t, mailHeader+c.message))), c.want) })
	}
	archive := Multipart("related", At("", "text/html", "a"), Image("unused.png", 2), At("a%20b.js?v=1", "text/javascript", "a"), pdf(id))
	expect(t, describe(t, content.Of(parse(t, archive))), "html:1 +unused.png +a b.js a.pdf")
}

func TestIsWebPage(t *testing.T) {
	located := Multipart("related", At("", "text/html", "a"))
	for message, want := range map[string]bool{
		located:                  true,
		At("", "text/html", "a"): true,
		"From: <Gespeichert von Internet Explorer>\r\n" + Multipart("related", html("a")): true,
		mailHeader + located: false,
		"From: a@example.org\r\nMessage-ID: <1@example.org>\r\n" + located: false,
		"From: a@example.org\r\n" + At("", "text/html", "a"):               false,
		html("a"): false,
	} {
		if got := content.Of(parse(t, message)).IsWebPage(); got != want {
			t.Errorf("got %v for\n%s", got, message)
		}
	}
}

// checkNoPartIsLost excuses only text that an alternative says in another form.
func checkNoPartIsLost(t Fataler, c *content.Content) {
	t.Helper()
	files := c.Files(nil)
	for _, p := range c.Message().Parts() {
		isBody := slices.ContainsFunc(c.Bodies, func(b content.Body) bool { return b.Part == p })
		inFile := slices.ContainsFunc(files, func(f content.File) bool { return f.Part.Contains(p) })
		isAlternative := false
		for outer := p.Parent; outer != nil; outer = outer.Parent {
			isAlternative = isAlternative || outer.MediaType == "multipart/alternative"
		}
		isExcused := isAlternative && (p.IsHTML() || strings.HasPrefix(p.MediaType, "text/")) && p.Filename() == ""
		if p.IsLeaf() && !inFile && (p.IsAttachment() || !isBody && !isExcused) {
			t.Fatalf("part %s is lost", p.Section())
		}
	}
	for _, file := range files {
		if file.Inline && file.Part.IsAttachment() {
			t.Fatalf("part %s is marked as an attachment", file.Part.Section())
		}
	}
}

func drawPart(t *rapid.T, depth int) string {
	kind := rapid.SampledFrom([]string{"leaf", "leaf", "message", "mixed", "alternative", "related", "signed", "encrypted"}).Draw(t, "kind")
	headers := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{
		attached, "Content-Disposition: inline; filename=a", "Content-ID: <a>", "Content-Location: http://example.org/a",
	}), 0, 2, rapid.ID).Draw(t, "headers")
	switch {
	case kind == "leaf" || depth == 0:
		types := []string{"text/plain", "text/html", "text/csv", "text/calendar", "image/png", "application/pdf", "message/partial"}
		return Part(rapid.SampledFrom(types).Draw(t, "type"), "a", headers...)
	case kind == "message":
		return Part("message/rfc822", drawPart(t, depth-1), headers...)
	}
	var children []string
	for range rapid.IntRange(1, 3).Draw(t, "children") {
		children = append(children, drawPart(t, depth-1))
	}
	return Multipart(kind, children...)
}

func TestNoPartIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkNoPartIsLost(t, content.Of(parse(t, drawPart(t, 3)))) })
}

func TestListingFetchesNoAttachment(t *testing.T) {
	errOffline := errors.New("offline")
	sections := map[string]string{
		"HEADER": mailHeader + "Content-Type: multipart/mixed; boundary=b\r\n\r\n",
		"1.MIME": "Content-Type: text/html\r\n\r\n",
		"2.MIME": "Content-Type: application/octet-stream; name=a.png\r\nContent-ID: <a>\r\n\r\n",
		"3.MIME": "Content-Type: application/octet-stream; name=b.pdf\r\n" + attached + "\r\n\r\n",
		"1":      "a<img src=cid:a>",
	}
	fetch := func(requests []mhtml.SectionRequest) (answers [][]byte, _ error) {
		for _, request := range requests {
			answer, ok := sections[request.Section]
			if !ok {
				return nil, fmt.Errorf("%s: %w", request.Section, errOffline)
			}
			answers = append(answers, []byte(answer))
		}
		return answers, nil
	}
	structure := &mhtml.BodyStructure{Multipart: true, Parts: []*mhtml.BodyStructure{{Size: 16}, {Size: 100}, {Size: 100}}}
	m, err := mhtml.Fetch(structure, fetch, nil)
	Must(t, err)
	c := content.Of(m)
	expect(t, describe(t, c), "html:1 image:2 +a.png b.pdf")
	Must(t, c.Err())

	delete(sections, "1")
	m, err = mhtml.Fetch(structure, fetch, nil)
	Must(t, err)
	if _, err := content.Of(m).Prose(nil); !errors.Is(err, errOffline) {
		t.Errorf("the error is %v", err)
	}
}

func TestFolder(t *testing.T) {
	var parts []string
	for _, name := range []string{
		"../../a.txt", `C:\\dir\\A.TXT`, ".bashrc", "CON.tar.gz", "-rf", "a:b?.txt", "photo\u202egnp.exe", "..", strings.Repeat("é", 200) + ".pdf", "same.txt", "other.txt",
	} {
		parts = append(parts, Part(`application/x-file; name="`+name+`"`, "a"))
	}
	files := content.Of(parse(t, Multipart("mixed", parts...))).Files(nil)
	existing := fstest.MapFS{"same.txt": {Data: []byte("a")}, "other.txt": {Data: []byte("b")}}
	var names []string
	for name, file := range content.Folder(files, existing) {
		var saved bytes.Buffer
		_, err := file.WriteTo(&saved)
		Must(t, err)
		expect(t, saved.String(), "a")
		names = append(names, name)
	}
	expect(t, strings.Join(names, " "),
		"a.txt A-2.TXT bashrc _CON.tar.gz _-rf a_b_.txt photognp.exe part-8 "+strings.Repeat("é", 100)+".pdf same.txt other-2.txt")
}
