package unpack_test

import (
	"bytes"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
	"github.com/relink/relink/mhtml/unpack/internal/fixture"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

func named(name string) string { return "Content-Disposition: attachment; filename=" + name }

func mixed(parts ...string) string { return Multipart("mixed", parts...) }

// written returns a message as another program gets it.
func written(tb Fataler, msg *mhtml.Message) *mhtml.Message {
	tb.Helper()
	var out bytes.Buffer
	_, err := msg.WriteTo(&out)
	Must(tb, err)
	again, err := mhtml.Parse(out.Bytes(), nil)
	Must(tb, err)
	return again
}

func TestOpen(t *testing.T) {
	const page = "alternative(text/plain related(text/html rake.png))"
	const files = "plan.pdf rfc822(text/plain)"
	text := Part("text/plain", "Text")
	winmail := Base64("application/ms-tnef", fixture.TNEF(letter()))
	withKey := fixture.Message(fixture.Binary(mapi.TNEFCorrelationKey, []byte("<1@x>\x00")), fixture.Text(mapi.HTML, "<p>Text"))
	onlyBody := Base64("application/ms-tnef", fixture.TNEF(withKey))
	holder := fixture.Message()
	holder.Attachments = []*mapi.Attachment{fixture.File("inner.msg", fixture.MSG(letter()))}
	entity := []byte(mixed(Part("text/html", "<p>Signed"), Base64("application/pdf", []byte("a"), named("plan.pdf"))))
	appleHeader := Base64("application/applefile", fixture.AppleFile("caf\x8e.png", nil))

	for name, c := range map[string]struct{ message, want string }{
		"winmail.dat after blank text": {mixed(Part("text/plain", " "), winmail), "mixed(" + page + " mixed(" + files + "))"},
		"another's winmail.dat":        {mixed(text, winmail), "mixed(text/plain mixed(" + page + " " + files + "))"},
		"correlated":                   {"X-MS-TNEF-Correlator: <1@x>\n" + mixed(text, onlyBody), "mixed(alternative(text/plain text/html))"},
		"not correlated":               {"X-MS-TNEF-Correlator: <2@x>\n" + mixed(text, onlyBody), "mixed(text/plain text/html)"},
		"winmail.dat alone":            {winmail, letterOutline},
		"empty winmail.dat":            {Base64("application/ms-tnef", []byte(fixture.TNEFStart)), "text/plain"},
		"renamed winmail.dat":          {Base64("application/octet-stream", fixture.TNEF(letter()), named("ATT00001.DAT")), letterOutline},
		"uuencoded winmail.dat":        {"Subject: a\n\n" + fixture.UUEncode("WINMAIL.DAT", fixture.TNEF(withKey)), "mixed(text/html)"},
		"forwarded winmail.dat":        {mixed(text, Part("message/rfc822", "Subject: a\n"+winmail)), "mixed(text/plain rfc822(" + letterOutline + "))"},
		".msg within a .msg": {
			mixed(text, Base64("application/octet-stream", fixture.MSG(holder), named("outer.msg"))),
			"mixed(text/plain mixed(rfc822(mixed(text/plain mixed(rfc822(" + letterOutline + ") inner.msg))) outer.msg))",
		},
		".msg called a message": {Base64("message/rfc822", fixture.MSG(letter()), named("a.msg")), "mixed(rfc822(" + letterOutline + ") a.msg)"},
		"signed":                {Base64("application/pkcs7-mime", fixture.SignedData(entity, false), named("smime.p7m")), "mixed(mixed(text/html plan.pdf) smime.p7m)"},
		"signed in pieces":      {Base64("application/octet-stream", fixture.SignedData(entity, true), named("smime.p7m")), "mixed(mixed(text/html plan.pdf) smime.p7m)"},
		"signed text":           {Base64("application/pkcs7-mime", fixture.SignedData([]byte("\r\nText"), true)), "mixed(text/plain application/pkcs7-mime)"},
		"signed document":       {Base64("application/pkcs7-mime", fixture.SignedData([]byte("%PDF"), true), named("a.pdf.p7m")), "mixed(a.pdf a.pdf.p7m)"},
		"AppleDouble":           {mixed(text, Multipart("appledouble", appleHeader, Base64("image/png", PNG(2, 2)))), "mixed(text/plain café.png)"},
		"AppleSingle":           {Base64("application/applefile", fixture.AppleFile("a.txt", []byte("a"))), "mixed(a.txt application/applefile)"},
	} {
		t.Run(name, func(t *testing.T) {
			msg := parse(t, c.message)
			expect(t, "outline", outline(msg.Top()), c.want)
			saved := written(t, msg)
			expect(t, "outline once written", outline(saved.Top()), c.want)
			expect(t, "boundaries clash", hasDefect(saved, mhtml.AmbiguousBoundary), false)
			again, err := unpack.Open(saved)
			Must(t, err)
			expect(t, "opened twice", again, saved)
		})
	}
}

func TestNothingToOpen(t *testing.T) {
	file := fixture.UUEncode("a.txt", []byte("a"))
	for name, message := range map[string]string{
		"HTML":              Newsletter(4000, 1),
		"prose":             Part("text/plain", "begin 644 rakes\nand then stop\nend\n"),
		"quoted uuencode":   Part("text/plain", "> "+strings.ReplaceAll(file, "\n", "\n> ")),
		"attached uuencode": Part("text/plain", file, named("a.uue")),
		"encrypted":         Base64("application/pkcs7-mime", []byte("\x30\x80\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03")),
		"certificates":      Base64("application/pkcs7-mime", fixture.SignedData(nil, false)),
		"another .msg":      Base64("application/octet-stream", []byte("text"), named("a.msg")),
		"resource fork":     Multipart("appledouble", Base64("application/applefile", fixture.AppleFile("a", nil)), Part("application/octet-stream", "")),
	} {
		msg, err := mhtml.Parse([]byte(message), nil)
		Must(t, err)
		opened, err := unpack.Open(msg)
		Must(t, err)
		expect(t, name, opened, msg)
	}
}

func TestOrdinaryMailCostsNoAllocation(t *testing.T) {
	msg, err := mhtml.Parse([]byte(mixed(Multipart("alternative", Part("text/plain", "a"), Part("text/html", "a")), Image("a.png", 2))), nil)
	Must(t, err)
	expect(t, "allocations", testing.AllocsPerRun(10, func() { _, _ = unpack.Open(msg) }), 0)
}

func TestUUEncode(t *testing.T) {
	picture := append(PNG(5, 5), make([]byte, 100)...)
	file := fixture.UUEncode("my rake.png", picture)
	var stripped strings.Builder
	for line := range strings.Lines(file) {
		stripped.WriteString(strings.TrimRight(line, " \n") + "\r\n")
	}
	msg := parse(t, "Subject: Rakes\nContent-Type: text/plain; charset=koi8-r\n\n\xc4\xc1\n"+stripped.String()+"after\n"+fixture.UUEncode("b.txt", nil))
	expect(t, "outline", outline(msg.Top()), "mixed(text/plain my rake.png b.txt)")
	expect(t, "subject", msg.Top().Header("Subject"), "Rakes")
	expect(t, "MIME-Version", msg.Top().Header("MIME-Version"), "1.0")
	expect(t, "file", body(t, msg, "my rake.png"), string(picture))
	text, err := msg.Top().Children[0].Text()
	Must(t, err)
	expect(t, "text", text, "да\r\nafter\r\n")
}

func TestDamagedContainers(t *testing.T) {
	signed := fixture.SignedData([]byte(Part("text/plain", strings.Repeat("Signed words. ", 9))), true)
	single := fixture.AppleFile("a.txt", []byte("Some words"))
	for name, c := range map[string]struct {
		mediaType string
		data      []byte
		defect    mhtml.DefectKind
		want      string
	}{
		"no TNEF":     {"application/ms-tnef", []byte("rubbish"), unpack.DamagedTNEF, "original"},
		"TNEF":        {"application/ms-tnef", oldTNEF()[:len(oldTNEF())-4], unpack.DamagedTNEF, "mixed(text/plain A.TXT original)"},
		".msg":        {"application/vnd.ms-outlook", fixture.MSG(letter())[:600], unpack.DamagedMSG, "original"},
		"signed":      {"application/pkcs7-mime", signed[:len(signed)-50], unpack.DamagedSignedData, "mixed(text/plain original)"},
		"AppleSingle": {"application/applefile", single[:len(single)-2], unpack.DamagedAppleFile, "mixed(a.txt original)"},
	} {
		msg := parse(t, Base64(c.mediaType, c.data, named("original")))
		expect(t, name, outline(msg.Top()), c.want)
		expect(t, name+" has its defect", hasDefect(msg, c.defect), true)
		expect(t, name+" is kept", body(t, msg, "original"), string(c.data))
	}
	msg := parse(t, "Subject: a\n\n"+fixture.UUEncode("a.txt", bytes.Repeat([]byte("a"), 200))[:150])
	expect(t, "uuencode", body(t, msg, "a.txt"), strings.Repeat("a", 90))
	expect(t, "uuencode has its defect", hasDefect(msg, unpack.DamagedUUEncode), true)
}

func TestHoldsLinks(t *testing.T) {
	linked := Part("text/html", "<a href=a>")
	for message, want := range map[string]bool{
		linked: false,
		mixed(linked, Base64("application/ms-tnef", oldTNEF())):                     false,
		mixed(linked, Base64("application/ms-tnef", fixture.TNEF(letter()))):        true,
		Base64("application/pkcs7-mime", fixture.SignedData([]byte(linked), false)): true,
	} {
		msg, err := mhtml.Parse([]byte(message), nil)
		Must(t, err)
		expect(t, outline(msg.Top()), unpack.HoldsLinks(msg), want)
	}
}
