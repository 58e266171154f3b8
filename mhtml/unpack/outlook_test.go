package unpack_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
	"github.com/relink/relink/mhtml/unpack/internal/fixture"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

func TestOutlookLetter(t *testing.T) {
	for name, write := range outlookFormats {
		t.Run(name, func(t *testing.T) {
			msg := parse(t, write(letter()))
			expect(t, "outline", outline(msg.Top()), letterOutline)
			expect(t, "HTML", body(t, msg, "text/html"), `<img src="cid:Rake%201@x">The rakes are in the shed.`)
			expect(t, "file", body(t, msg, "plan.pdf"), "%PDF-1.4 plan")
			expect(t, "type", find(t, msg, "plan.pdf").MediaType, "application/pdf")
			expect(t, "From", msg.Top().Header("From"), `"Sender" <sender@example.org>`)
			expect(t, "To", msg.Top().Header("To"), "<reader@example.org>")
			expect(t, "inner Subject", msg.Top().Children[2].Children[0].Header("Subject"), "Earlier")
			expect(t, "defects", len(msg.Defects()), 0)
		})
	}
}

func TestPicturesAreLinked(t *testing.T) {
	m := fixture.Message(fixture.Binary(mapi.HTML, []byte(`<img src=CID:a@x alt=a><img src="http://example.org/b.png">`)))
	m.Attachments = []*mapi.Attachment{
		fixture.File("unused.png", PNG(1, 1), fixture.Text(mapi.AttachContentID, "unused@x")),
		fixture.File("a.png", PNG(2, 2), fixture.Text(mapi.AttachContentID, "<a@x>")),
		fixture.File("b.png", PNG(3, 3), fixture.Text(mapi.AttachContentLocation, "http://example.org/b.png")),
	}
	msg := parse(t, fixture.MSG(m))
	expect(t, "outline", outline(msg.Top()), "mixed(related(text/html a.png b.png) unused.png)")
	links, err := msg.Links()
	Must(t, err)
	expect(t, "first target", links[0].Target, find(t, msg, "a.png"))
	expect(t, "second target", links[1].Target, find(t, msg, "b.png"))
}

func TestCodePages(t *testing.T) {
	const russian, western = "\xe4\xe0", "\xe4" // "да" in code page 1251, and "ä" in 1252
	page := fixture.Integer
	for name, c := range map[string]struct {
		stated                []mapi.Property
		subject, body, wanted string
	}{
		"the message's":           {[]mapi.Property{page(mapi.MessageCodepage, 1251), page(mapi.InternetCodepage, 20866)}, russian, russian, "да да"},
		"the locale's":            {[]mapi.Property{page(mapi.MessageLocaleID, 1049), page(mapi.InternetCodepage, 65001)}, russian, russian, "да да"},
		"one for each":            {[]mapi.Property{page(mapi.MessageLocaleID, 1031), page(mapi.InternetCodepage, 1251)}, western, russian, "ä да"},
		"Windows' for the mail's": {[]mapi.Property{page(mapi.InternetCodepage, 50220)}, "\x93\xfa", "\x96\x7b", "日 本"},
		"UTF-8":                   {[]mapi.Property{page(mapi.MessageCodepage, 65001)}, "да", "да", "да да"},
		"the header's":            {[]mapi.Property{fixture.Text8(mapi.TransportMessageHeaders, "Content-Type: text/plain; charset=cp1251")}, russian, russian, "да да"},
		"none":                    {nil, western, western, "ä ä"},
	} {
		m := fixture.Message(append(c.stated, fixture.Text8(mapi.Subject, c.subject), fixture.Text8(mapi.Body, c.body))...)
		msg := parse(t, fixture.MSG(m))
		expect(t, name, msg.Top().Header("Subject")+" "+body(t, msg, "text/plain"), c.wanted)
	}
}

func TestCharsetOfHTML(t *testing.T) {
	for _, c := range []struct {
		codePage uint32
		html     string
	}{
		{1251, "<meta charset=utf-8>\xe4\xe0"},
		{20866, "<meta charset=windows-1251>\xc4\xc1"},
		{1252, "<meta charset=iso-8859-1>да"},
		{0, "<meta charset=koi8-r>\xc4\xc1"},
		{50220, "\x1b$B'U'Q\x1b(B"},
	} {
		m := fixture.Message(fixture.Integer(mapi.InternetCodepage, c.codePage), fixture.Binary(mapi.HTML, []byte(c.html)))
		if got := body(t, parse(t, fixture.MSG(m)), "text/html"); !strings.HasSuffix(got, "да") {
			t.Errorf("%q in code page %d gives %q", c.html, c.codePage, got)
		}
	}
}

func TestBodies(t *testing.T) {
	const native = `{\rtf1\ansi Two \b rakes\b0\par}`
	msg := parse(t, fixture.MSG(fixture.Message(fixture.RTF(native))))
	expect(t, "text of RTF", body(t, msg, "text/plain"), "Two rakes\r\n")
	expect(t, "RTF", body(t, msg, "body.rtf"), native)

	for want, properties := range map[string][]mapi.Property{
		"text/plain":                        {fixture.RTF(`{\rtf1\ansi\fromtext Two rakes}`)},
		"alternative(text/plain text/html)": {fixture.Text(mapi.Body, "Four rakes"), fixture.Text(mapi.HTML, "<p>Four rakes"), fixture.RTF(native)},
		"mixed(text/plain text/html)":       {fixture.Text(mapi.Body, "Other words"), fixture.Text(mapi.HTML, "<p>Four rakes")},
	} {
		expect(t, "outline", outline(parse(t, fixture.MSG(fixture.Message(properties...))).Top()), want)
	}
}

// replyList returns a list of one spelt-out address, as MS-OXCDATA has it.
func replyList(name, address string) []byte {
	const provider = "\x81\x2b\x1f\xa4\xbe\xa3\x10\x19\x9d\x6e\x00\xdd\x01\x0f\x54\x02"
	entry := slices.Concat([]byte("\x00\x00\x00\x00"+provider+"\x00\x00\x01\x80"), fixture.UTF16(name+"\x00SMTP\x00"+address+"\x00"))
	var list []byte
	for _, number := range []int{1, len(entry) + 4, len(entry)} {
		list = binary.LittleEndian.AppendUint32(list, uint32(number))
	}
	return append(list, entry...)
}

func TestHeaderFromProperties(t *testing.T) {
	sent := time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC)
	m := fixture.Message(
		fixture.Text(mapi.SubjectPrefix, "RE: "), fixture.Text(mapi.ConversationTopic, "Rakes"),
		fixture.Text(mapi.SentRepresentingName, "Head, The"), fixture.Text(mapi.SentRepresentingEmailAddress, "/O=FIRM/CN=HEAD"),
		fixture.Text(mapi.SentRepresentingSMTPAddress, "head@example.org"), fixture.Text(mapi.SenderEmailAddress, "desk@example.org"),
		fixture.Binary(mapi.ReplyRecipientEntries, replyList("Desk", "desk@example.org")),
		fixture.Text(mapi.InternetMessageID, "<2@x>\r\nX-Added: 1"), fixture.Text(mapi.InReplyToID, "<1@x>"),
		mapi.Property{ID: mapi.ClientSubmitTime, Type: mapi.TypeTime, Value: mapi.TimeValue(sent)},
	)
	m.Recipients = []mapi.Properties{
		{fixture.Integer(mapi.RecipientType, 1), fixture.Text(mapi.DisplayName, "'a@example.org'")},
		{fixture.Integer(mapi.RecipientType, 2), fixture.Text(mapi.DisplayName, "Staff"), fixture.Text(mapi.EmailAddress, "/O=FIRM/CN=STAFF")},
		{fixture.Integer(mapi.RecipientType, 0x10000003), fixture.Text(mapi.EmailAddress, "b@example.org")},
	}
	top := parse(t, fixture.MSG(m)).Top()
	for name, want := range map[string]string{
		"Subject": "RE: Rakes", "From": `"Head, The" <head@example.org>`, "Sender": "<desk@example.org>",
		"Reply-To": `"Desk" <desk@example.org>`, "To": "<a@example.org>", "Cc": `"Staff" :;`, "Bcc": "<b@example.org>",
		"Date": "Fri, 01 Jan 2027 09:00:00 +0000", "In-Reply-To": "<1@x>", "X-Added": "",
	} {
		expect(t, name, top.Header(name), want)
	}
}

func TestTransportHeader(t *testing.T) {
	arrived := "Microsoft Mail Internet Headers Version 2.0\r\nReceived: from a\r\n\tby b\r\nFrom: first@example.org\r\nSubject: Old\r\n" +
		"Content-Type: multipart/mixed;\r\n boundary=b\r\nContent-Transfer-Encoding: base64\r\n\r\n--b\r\nX-Of-A-Part: 1\r\n"
	m := fixture.Message(fixture.Text(mapi.TransportMessageHeaders, arrived), fixture.Text(mapi.Subject, "Edited"),
		fixture.Text(mapi.SenderName, "Second"), fixture.Text(mapi.DisplayTo, "Reader; c@example.org"), fixture.Text(mapi.Body, "Text"))
	file, err := unpack.Convert(fixture.MSG(m), "", nil)
	Must(t, err)
	expect(t, "message", string(file.Data), "Received: from a\r\n\tby b\r\nFrom: first@example.org\r\n"+
		"To: \"Reader\" :;, <c@example.org>\r\nSubject: Edited\r\nMIME-Version: 1.0\r\n"+
		"Content-Transfer-Encoding: quoted-printable\r\nContent-Type: text/plain; charset=utf-8\r\n\r\nText")
}

func TestTextAndFilesSurvive(t *testing.T) {
	line := rapid.StringMatching(`[a-z]([ -~é日😀]|=\?utf-8\?q\?a\?=){0,90}[a-z]`)
	rapid.Check(t, func(t *rapid.T) {
		subject := line.Draw(t, "subject")
		name := rapid.StringMatching(`[a-z][a-z ",;:@<\\é日]{0,40}[a-z]`).Draw(t, "name")
		content := rapid.SliceOfN(rapid.Byte(), 0, 5000).Draw(t, "content")
		mediaType := rapid.SampledFrom([]string{"", "text/plain", "message/rfc822", "multipart/mixed", "a b/"}).Draw(t, "type")
		m := fixture.Message(fixture.Text(mapi.Subject, subject), fixture.Text(mapi.SenderName, name), fixture.Text(mapi.SenderEmailAddress, "a@b"))
		file := fixture.File(name, content, fixture.Text(mapi.AttachMIMETag, mediaType))
		m.Attachments = []*mapi.Attachment{file, file}
		converted, err := unpack.Convert(outlookFormats[rapid.SampledFrom([]string{"msg", "tnef"}).Draw(t, "format")](m), "", nil)
		Must(t, err)

		top := parse(t, converted.Data).Top()
		if got := top.Header("Subject"); got != subject {
			t.Fatalf("the subject is %q", got)
		}
		for _, p := range []*mhtml.Part{top.Children[1], top.Children[2]} {
			if p.Filename() != name || !bytes.Equal(p.Body(), content) {
				t.Fatalf("the file is %q, with %q", p.Filename(), p.Body())
			}
		}
		read, err := mail.ReadMessage(bytes.NewReader(converted.Data))
		Must(t, err)
		if from, err := read.Header.AddressList("From"); err != nil || from[0].Name != name {
			t.Fatalf("the sender is %v (%v)", from, err)
		}
	})
}

// packagedFile returns the stream in which Windows' Object Packager keeps a file.
func packagedFile(name, content string) []byte {
	sized := func(text string) string {
		return string(binary.LittleEndian.AppendUint32(nil, uint32(len(text)))) + text
	}
	return []byte(sized("\x02\x00" + name + "\x00C:\\from\x00\x00\x00\x03\x00" + sized("C:\\temp\x00") + sized(content)))
}

func TestObjects(t *testing.T) {
	object := func(title, stream string, content []byte) *mapi.Attachment {
		return &mapi.Attachment{
			Properties: mapi.Properties{fixture.Text(mapi.DisplayName, title)},
			Object:     &cfb.Entry{IsStorage: true, Children: []*cfb.Entry{{Name: stream, Data: content}}},
		}
	}
	m := fixture.Message(fixture.Text(mapi.Body, "Text"))
	m.Attachments = []*mapi.Attachment{
		object("Picture", "CONTENTS", PNG(2, 2)),
		object("Package", "\x01Ole10Native", packagedFile("list.txt", "rakes")),
		object("Document", "WordDocument", []byte("words")),
		{Properties: mapi.Properties{fixture.Integer(mapi.AttachMethod, 7), fixture.Text(mapi.AttachLongPathname, "https://example.org/big")}},
	}
	for name, write := range outlookFormats {
		msg := parse(t, write(m))
		expect(t, name, outline(msg.Top()), "mixed(text/plain Picture.png list.txt Document.doc text/plain)")
		expect(t, "picture", body(t, msg, "Picture.png"), string(PNG(2, 2)))
		expect(t, "picture is attached", find(t, msg, "Picture.png").IsAttachment(), false)
		expect(t, "packaged file", body(t, msg, "list.txt"), "rakes")
		expect(t, "document", string(cfb.Read(find(t, msg, "Document.doc").Body()).Root.Child("WordDocument").Data), "words")
		expect(t, "reference", string(msg.Top().Children[4].Body()), "<https://example.org/big>")
	}
}

func TestMacBinary(t *testing.T) {
	whole := make([]byte, 128, 140)
	whole[86] = 4
	whole = append(whole, "dataresource"...)
	m := fixture.Message()
	m.Attachments = []*mapi.Attachment{fixture.File("a.pdf", whole, fixture.Binary(mapi.AttachEncoding, []byte("*\x86H\x86\xf7\x14\x03\x0b\x01")))}
	msg := parse(t, fixture.MSG(m))
	expect(t, "data fork", body(t, msg, "a.pdf"), "data")
	expect(t, "whole", body(t, msg, "a.pdf.bin"), string(whole))
}

func TestSenderAmongRecipients(t *testing.T) {
	m := fixture.Message(fixture.Text(mapi.SenderName, "Head"), fixture.Text(mapi.SenderEmailAddress, "/O=FIRM/CN=HEAD"))
	m.Recipients = []mapi.Properties{{fixture.Text(mapi.EmailAddress, "/o=Firm/cn=Head"), fixture.Text(mapi.SMTPAddress, "head@example.org")}}
	expect(t, "From", parse(t, fixture.MSG(m)).Top().Header("From"), `"Head" <head@example.org>`)
}

func TestSignedMSG(t *testing.T) {
	signed := Multipart("signed", Part("text/plain", "Signed  \nwords"), Part("application/pkcs7-signature", "a"))
	m := fixture.Message(fixture.Text(mapi.Body, "Signed words"))
	m.Attachments = []*mapi.Attachment{fixture.File("", []byte(signed), fixture.Text(mapi.AttachMIMETag, "multipart/signed"))}
	msg := parse(t, fixture.MSG(m))
	expect(t, "outline", outline(msg.Top()), "mixed(signed(text/plain application/pkcs7-signature) smime.p7m)")
	expect(t, "signed bytes", string(msg.Top().Children[0].RawBody()), string(parse(t, signed).Top().RawBody()))
	expect(t, "file", body(t, msg, "smime.p7m"), signed)
}

func TestAppointmentIsKept(t *testing.T) {
	data := fixture.MSG(fixture.Message(fixture.Text(mapi.MessageClass, "IPM.Appointment"), fixture.Text(mapi.Body, "Bring rakes")))
	msg := parse(t, data)
	expect(t, "outline", outline(msg.Top()), "mixed(text/plain message.msg)")
	expect(t, "original", body(t, msg, "message.msg"), string(data))
}

// oldTNEF says everything in attributes, as the first versions of the format did.
func oldTNEF() []byte {
	return slices.Concat([]byte(fixture.TNEFStart),
		fixture.Attribute(1, 0x69007, []byte("\xe3\x04\x00\x00\x00\x00\x00\x00")),
		fixture.Attribute(1, 0x18004, []byte("\xe4\xe0\x00")),
		fixture.Attribute(1, 0x08000, []byte("\x04\x00\x20\x00\x02\x00\x09\x00A\x00SMTP:a@b\x00")),
		fixture.Attribute(1, 0x38005, []byte("\xeb\x07\x01\x00\x02\x00\x03\x00\x04\x00\x05\x00\x06\x00")),
		fixture.Attribute(1, 0x2800C, []byte("Text\x00")),
		fixture.Attribute(2, 0x69002, make([]byte, 14)),
		fixture.Attribute(2, 0x18010, []byte("A.TXT\x00")),
		fixture.Attribute(2, 0x6800F, []byte("content")),
	)
}

func TestTNEFAttributes(t *testing.T) {
	msg := parse(t, append(oldTNEF(), "\r\n"...))
	top := msg.Top()
	expect(t, "header", fmt.Sprint(top.Header("Subject"), top.Header("From"), top.Header("Date")), `да"A" <a@b>Sat, 02 Jan 2027 03:04:05 +0000`)
	expect(t, "text", body(t, msg, "text/plain"), "Text")
	expect(t, "file", body(t, msg, "A.TXT"), "content")
	expect(t, "defects", len(msg.Defects()), 0)
}

func TestDamagedOutlookFiles(t *testing.T) {
	badChecksum := fixture.TNEF(letter())
	badChecksum[len(badChecksum)-1]++
	badRTF := letter()
	badRTF.Find(mapi.RTFCompressed).Value[12]++
	lostSector := letter()
	lostSector.Attachments[0] = fixture.File("big.png", PNG(50, 50))
	brokenChain := fixture.MSG(lostSector)
	fat := 512 * (1 + binary.LittleEndian.Uint32(brokenChain[76:]))
	binary.LittleEndian.PutUint32(brokenChain[fat+4:], 0) // The second sector leads back to the first.

	for name, c := range map[string]struct {
		data     []byte
		defect   mhtml.DefectKind
		original string
	}{
		"checksum": {badChecksum, unpack.DamagedTNEF, "winmail.dat"},
		"cut off":  {badChecksum[:len(badChecksum)-30], unpack.DamagedTNEF, "winmail.dat"},
		"RTF":      {fixture.MSG(badRTF), unpack.DamagedMSG, "message.msg"},
		"cycle":    {brokenChain, unpack.DamagedMSG, "message.msg"},
	} {
		t.Run(name, func(t *testing.T) {
			msg := parse(t, c.data)
			expect(t, "defect", hasDefect(msg, c.defect), true)
			expect(t, "text", body(t, msg, "text/plain"), "The rakes are in the shed.")
			expect(t, "HTML", strings.Contains(body(t, msg, "text/html"), "shed"), true)
			expect(t, "file", body(t, msg, "plan.pdf"), "%PDF-1.4 plan")
			expect(t, "original", body(t, msg, c.original), string(c.data))
		})
	}
}
