package mhtml_test

import (
	"bytes"
	"fmt"
	"log"
	"mime/quotedprintable"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/relink/relink/internal/charset"
	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

var withText = &mhtml.Options{TextLinks: true}

func safeLink(target string) string {
	return "https://eur01.safelinks.protection.outlook.com/?url=" + url.QueryEscape(target) + "&data=bob%40corp.example"
}

func rewriteWithText(t Fataler, message string, policy mhtml.Policy) *mhtml.Output {
	t.Helper()
	out, err := parse(t, message, withText).Rewrite(policy)
	Must(t, err)
	return out
}

func ExampleMessage_Diff() {
	data := []byte("Subject: Minutes\n\nThey are at https://old.example/minutes.\n")
	msg, err := mhtml.Parse(data, &mhtml.Options{TextLinks: true})
	if err != nil {
		log.Fatal(err)
	}
	move, err := mhtml.Map(mhtml.Mapping{Old: "old.example", New: "new.example"})
	if err != nil {
		log.Fatal(err)
	}
	changes, out, err := msg.Diff(mhtml.Compose(mhtml.Unwrap, move))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range changes {
		fmt.Println(c.Link.Where(), c.Link.Value, "becomes", c.After)
	}
	if _, err := out.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// text https://old.example/minutes becomes https://new.example/minutes
	// Subject: Minutes
	//
	// They are at https://new.example/minutes.
}

func ExampleLinkTotals() {
	msg, err := mhtml.Parse([]byte(`Content-Type: text/html

<a href="https://example.org/"><img src="https://example.org/a.png"></a><img src="cid:gone">`), nil)
	if err != nil {
		log.Fatal(err)
	}
	links, err := msg.Links()
	if err != nil {
		log.Fatal(err)
	}
	var totals mhtml.LinkTotals
	fmt.Printf("%+v\n", totals.Add(links))
	fmt.Printf("%+v\n", totals.Hosts()[0])
	// Output:
	// {Broken:1 Remote:1}
	// {Host:example.org Load:1 Hyperlink:1 Other:0}
}

func TestWhichPartsHoldTextLinks(t *testing.T) {
	message := Multipart("mixed",
		Multipart("related",
			Multipart("alternative", Part("text/plain", "http://plain/"), Part("text/html", "<link rel=stylesheet href=cid:s>http://html/")),
			Part("text/plain", "a{b:url(sheet)} /* http://comment/ */", "Content-ID: <s>"),
			Part("text/plain", "http://resource/"),
		),
		Part("text/plain; format=flowed; delsp=yes", "http://flo \r\nwed/"),
		Part("text/plain; format=flowed", "http://unjoined/ \r\nword"),
		Part("text/plain; name=notes.txt", "http://named/"),
		Part("text/plain", "http://attached/", "Content-Disposition: attachment"),
		Part("application/ics", "URL:http://calendar/", "Content-Disposition: attachment; filename=invite.ics"),
		Part("message/rfc822", "Subject: http://header/\r\n\r\nhttp://forwarded/"),
	)
	var got []string
	for _, l := range links(t, parse(t, message, withText)) {
		got = append(got, l.Value)
	}
	want := "http://plain/ cid:s http://html/ sheet http://flowed/ http://unjoined/ http://calendar/ http://forwarded/"
	if strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
	if values(t, []byte(message)) != "cid:s sheet" {
		t.Errorf("with no request: %s", values(t, []byte(message)))
	}
}

func TestTextLinksNeverBecomeCID(t *testing.T) {
	message := Multipart("related", At("", "text/html", "http://example.org/a www.example.org"), Image("a", 1, "Content-ID: <a>"))
	alwaysCID := func(*mhtml.Link) (string, bool) { return "cid:a", true }
	for _, policy := range []mhtml.Policy{mhtml.ToCID, mhtml.ToAbsolute, alwaysCID} {
		out := rewriteWithText(t, message, policy)
		if out.Changed() || out.Dangling > 0 {
			t.Errorf("%d dangling in %s", out.Dangling, out.Bytes())
		}
	}
}

func TestOnlyTextOutsideAnInlineSignatureChanges(t *testing.T) {
	wrapped := safeLink("https://example.org/")
	signed := "-----BEGIN PGP SIGNED MESSAGE-----\r\n\r\n> -----END PGP SIGNATURE-----\r\n" + wrapped +
		"\r\n-----BEGIN PGP SIGNATURE-----\r\n\r\nAAAA\r\n-----END PGP SIGNATURE-----\r\n"
	changes, out, err := parse(t, Part("text/plain", signed+"List: "+wrapped), withText).Diff(mhtml.Unwrap)
	Must(t, err)
	if string(out.Bytes()) != Part("text/plain", signed+"List: https://example.org/") || out.Sealed != 1 || len(changes) != 1 {
		t.Errorf("%d sealed and %d changed in %s", out.Sealed, len(changes), out.Bytes())
	}
}

func TestWrapperBrokenByALineEndStays(t *testing.T) {
	const firstLine = "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fexample.org%2Flong"
	for nextLine, want := range map[string]int{
		"%2Fpath": 0, "> er&data=05": 0, strings.Repeat("er-and-long", 6): 0,
		"Thanks, 100% right": 1, strings.Repeat("_", 60): 1, "": 1, firstLine: 2,
	} {
		out := rewriteWithText(t, Part("text/plain", firstLine+"\r\n"+nextLine), mhtml.Unwrap)
		if out.Rewritten != want {
			t.Errorf("got %s", out.Bytes())
		}
	}
}

func TestBrokenWrapperWithAKnownEndIsJoined(t *testing.T) {
	const target = "https://example.org/the-minutes-of-the-meeting-in-the-garden-shed"
	for _, wrapper := range []string{
		safeLink(target) + "&reserved=0",
		"https://urldefense.proofpoint.com/v2/url?u=https-3A__example.org_the-2Dminutes-2Dof-2Dthe-2Dmeeting-2Din-2Dthe-2Dgarden-2Dshed&d=Dw&e=",
		"https://urldefense.com/v3/__" + target + "__;!!" + strings.Repeat("Signature", 9) + "$",
	} {
		for width := 40; width < len(wrapper); width++ {
			lines := slices.Collect(slices.Chunk([]byte(wrapper), width))
			broken := string(bytes.Join(lines, []byte("\r\n> ")))
			out := rewriteWithText(t, Part("text/plain", "> "+broken+".\r\n> Thanks\r\n"), mhtml.Unwrap)
			if want := Part("text/plain", "> "+target+".\r\n> Thanks\r\n"); string(out.Bytes()) != want {
				t.Fatalf("at width %d: got %s", width, out.Bytes())
			}
		}
	}
}

func TestWrapperWithoutItsEndTakesNoOtherLine(t *testing.T) {
	text := safeLink("https://example.org/a") + "\r\nThanks\r\n(" + safeLink("https://example.org/b") + "&reserved=0)"
	out := rewriteWithText(t, Part("text/plain", text), mhtml.Unwrap)
	if string(out.Bytes()) != Part("text/plain", "https://example.org/a\r\nThanks\r\n(https://example.org/b)") {
		t.Errorf("got %s", out.Bytes())
	}
}

func TestImagesAreUnwrappedUnlessTheMessageHoldsThem(t *testing.T) {
	held := safeLink("https://example.org/held.png")
	page := Part("text/html", `<img src="`+safeLink("https://example.org/a.png")+`"><img src="`+held+`">`)
	message := Multipart("related", page, Base64("image/png", PNG(1, 1), "Content-Location: "+held))
	got := values(t, rewritten(t, message, mhtml.Unwrap))
	if got != "https://example.org/a.png "+held {
		t.Errorf("got %s", got)
	}
}

func TestRewriteTextLeavesOtherLinks(t *testing.T) {
	wrapped := safeLink("https://example.org/")
	part := parse(t, Part("text/html", `<a href="`+wrapped+`" title="`+wrapped+`">`+wrapped), nil).Top()
	want := `<a href="` + wrapped + `" title="https://example.org/">https://example.org/`
	content, err := part.RewriteText(mhtml.Unwrap)
	Must(t, err)
	scanned, err := part.Scan(&mhtml.ScanOptions{TextPolicy: mhtml.Unwrap})
	Must(t, err)
	if string(content) != want || string(scanned.Text) != want || len(scanned.Links) != 1 {
		t.Errorf("got %s and %s", content, scanned.Text)
	}
}

func encodedPart(t *rapid.T, label, encoding, text string) string {
	content, ok := charset.Lookup(label).Encode(text)
	if !ok {
		t.Fatalf("%s cannot hold %q", label, text)
	}
	mediaType := "text/plain; charset=" + label
	switch encoding {
	case "base64":
		return Base64(mediaType, []byte(content))
	case "quoted-printable":
		var body bytes.Buffer
		w := quotedprintable.NewWriter(&body)
		_, err := w.Write([]byte(content))
		Must(t, err)
		Must(t, w.Close())
		content = body.String()
	}
	return Part(mediaType, content, "Content-Transfer-Encoding: "+encoding)
}

func TestRepairingTextTouchesOnlyURLsAndIsIdempotent(t *testing.T) {
	move, err := mhtml.Map(mhtml.Mapping{Old: "old.example", New: "old.example/below"})
	Must(t, err)
	policy := mhtml.Compose(mhtml.Unwrap, mhtml.ToCID, move)
	type piece struct{ before, after string }
	pieces := rapid.SampledFrom([]piece{
		{"中文 1+1=2 ~ old.example", "中文 1+1=2 ~ old.example"},
		{"\r\n", "\r\n"},
		{"中文https://old.example/a?b=c~d中文", "中文https://old.example/below/a?b=c~d中文"},
		{"(" + safeLink("https://old.example/a_(b)") + ").", "(https://old.example/below/a_(b))."},
		{"<" + safeLink(safeLink("https://other.example/?a=1&b=2")) + ">", "<https://other.example/?a=1&b=2>"},
		{"https://old.example:8080/", "https://old.example:8080/"},
	})
	rapid.Check(t, func(t *rapid.T) {
		var text, want string
		for _, p := range rapid.SliceOfN(pieces, 1, 4).Draw(t, "pieces") {
			text += p.before + " . "
			want += p.after + " . "
		}
		label := rapid.SampledFrom([]string{"utf-8", "cp936", "iso-2022-jp", "utf-7", "hz"}).Draw(t, "charset")
		encoding := rapid.SampledFrom([]string{"8bit", "base64", "quoted-printable"}).Draw(t, "encoding")
		other := Part("application/pdf", "https://old.example/")
		message := Multipart("mixed", encodedPart(t, label, encoding, text), other)

		once := rewriteWithText(t, message, policy).Bytes()
		parts := parse(t, once, nil).Top().Children
		got, err := parts[0].Text()
		if err != nil || got != want || string(parts[1].Raw()) != other {
			t.Fatalf("%q became %q (%v)", text, got, err)
		}
		if rewriteWithText(t, string(once), policy).Changed() {
			t.Fatalf("a second run changed %s", once)
		}
	})
}

func TestMapLeavesOutlookItsPictures(t *testing.T) {
	const page = `<!--[if mso]><img src="http://example.org/held.png"><img src="http://example.org/remote.png"><![endif]-->`
	m, err := mhtml.Parse([]byte(Multipart("related", Part("text/html", page), Image("held.png", 1))), &mhtml.Options{TextLinks: true})
	Must(t, err)
	move, err := mhtml.Map(mhtml.Mapping{Old: "example.org", New: "new.example"})
	Must(t, err)
	out, err := m.Rewrite(mhtml.Compose(mhtml.ToCID, move))
	Must(t, err)
	if want := strings.Replace(page, "example.org/remote", "new.example/remote", 1); !strings.Contains(string(out.Bytes()), want) {
		t.Errorf("got %s", out.Bytes())
	}
}
