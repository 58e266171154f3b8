package unpack_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"howett.net/plist"

	"github.com/relink/relink/internal/charset"
	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
	"github.com/relink/relink/mhtml/unpack/internal/fixture"
)

// The examples and the manual use this file.
func TestSampleIsCurrent(t *testing.T) {
	m := letter()
	m.Attachments = m.Attachments[:2]
	if os.Getenv("RELINK_UPDATE") != "" {
		Write(t, SamplePath("outlook.msg"), string(fixture.MSG(m)))
	}
	expect(t, "outlook.msg (set RELINK_UPDATE=1 to write it)", outline(parse(t, Sample(t, "outlook.msg")).Top()), outline(parse(t, fixture.MSG(m)).Top()))
}

func TestSavedForms(t *testing.T) {
	const message = "Subject: Caf\u00e9\r\nContent-Type: text/plain; charset=utf-8\r\n\r\nOne caf\u00e9\r\ntwo\r\n"
	withEnds := func(end string) string { return strings.ReplaceAll(message, "\r\n", end) }
	bigEndian, _ := charset.Lookup("utf-16be").Encode("\ufeff" + message)
	for name, c := range map[string]struct {
		data   []byte
		format unpack.Format
	}{
		"MIME":           {[]byte(message), unpack.MIME},
		"gzip":           {fixture.Gzip([]byte(message)), unpack.Gzip},
		"UTF-16LE":       {fixture.UTF16("\ufeff" + message), unpack.UTF16},
		"UTF-16BE":       {[]byte(bigEndian), unpack.UTF16},
		"UTF-16, no BOM": {fixture.UTF16(message), unpack.UTF16},
		"UTF-16 with CR": {fixture.UTF16("\ufeff" + withEnds("\r")), unpack.UTF16},
		"CR":             {[]byte(withEnds("\r")), unpack.CR},
		"CR CR LF":       {[]byte(withEnds("\r\r\n")), unpack.CR},
		".emlx":          {fixture.EMLX(message, 0), unpack.EMLX},
		".emlx, short":   {fixture.EMLX(message, -7), unpack.EMLX},
		".emlx, long":    {fixture.EMLX(message, 4000), unpack.EMLX},
		".emlx in gzip":  {fixture.Gzip(fixture.EMLX(message, 0)), unpack.EMLX},
	} {
		file, err := unpack.Convert(c.data, "", nil)
		Must(t, err)
		expect(t, name, string(file.Data), message)
		expect(t, name, file.Format, c.format)
	}
}

func TestOrdinaryFilesAreMIME(t *testing.T) {
	for _, text := range []string{"", "1\n2\n", "Subject: a\rb\r\n\r\n", "From a@b Fri Jan  1 09:00:00 2027\r\n", "<?xml version='1.0'?><a/>"} {
		head := []byte(text)
		expect(t, text, unpack.Detect(head), unpack.MIME)
		expect(t, "allocations", testing.AllocsPerRun(1, func() { unpack.Detect(head) }), 0)
	}
}

func TestUTF16ChangesLabels(t *testing.T) {
	message := mixed(Part("text/plain; charset=iso-8859-1; format=flowed", "café"), Part("text/html; charset=unicode", "café"),
		Part("text/plain; charset=iso-8859-1", "caf=E9", "Content-Transfer-Encoding: quoted-printable"))
	msg := parse(t, fixture.UTF16("\ufeff"+message))
	for _, p := range msg.Top().Children {
		text, err := p.Text()
		Must(t, err)
		expect(t, p.Section(), text, "café")
	}
	expect(t, "other parameter", msg.Top().Children[0].Param("format"), "flowed")
}

func TestCutOffGzip(t *testing.T) {
	data := fixture.Gzip([]byte(Newsletter(200_000, 1)))
	msg := parse(t, data[:len(data)/2])
	expect(t, "defect", hasDefect(msg, unpack.DamagedGzip), true)
	expect(t, "root", msg.Top().Root().MediaType, "text/html")
}

func TestRefusals(t *testing.T) {
	list, err := plist.Marshal(map[string]string{"a": "b"}, plist.BinaryFormat)
	Must(t, err)
	for want, data := range map[string][]byte{
		"readpst":           []byte("!BDN\x00\x00\x00\x00SM"),
		"no Outlook":        cfb.Write(&cfb.Entry{IsStorage: true, Children: []*cfb.Entry{{Name: "WordDocument"}}}),
		"too damaged":       []byte(cfb.Signature),
		"holds no web page": list,
		"damaged gzip":      []byte("\x1f\x8b"),
	} {
		_, err := unpack.ReadFile(Write(t, filepath.Join(t.TempDir(), "file"), string(data)), nil)
		if !errors.Is(err, mhtml.ErrNotMIME) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one that says %q", err, want)
		}
	}
}

func TestPartialEMLX(t *testing.T) {
	const stripped = "X-Apple-Content-Length: 99"
	folder := t.TempDir()
	message := mixed(
		Multipart("related", Part("text/html", "<img src=cid:a>"), Part("image/png", "", "Content-ID: <a>", stripped)),
		Multipart("signed", Part("text/plain", "", named("list.txt"), stripped), Part("application/pkcs7-signature", "a")),
		Part("image/png", "", named("gone.png"), stripped),
		Part("application/pdf", "", named("link.pdf"), stripped),
	)
	path := Write(t, filepath.Join(folder, "Messages", "7.partial.emlx"), string(fixture.EMLX(message, 500)))
	Write(t, filepath.Join(folder, "Attachments", "7", "1.2", ".DS_Store"), "clutter")
	Write(t, filepath.Join(folder, "Attachments", "7", "1.2", "Mail Attachment.png"), string(PNG(2, 2)))
	Write(t, filepath.Join(folder, "Attachments", "7", "2.1", "list.txt"), "a\nb\r\n")
	msg, err := unpack.ReadFile(path, nil)
	Must(t, err)

	expect(t, "outline", outline(msg.Top()), "mixed(related(text/html image/png) signed(list.txt application/pkcs7-signature) text/plain text/plain)")
	expect(t, "picture", body(t, msg, "image/png"), string(PNG(2, 2)))
	expect(t, "its id", find(t, msg, "image/png").ContentID, "a")
	expect(t, "file", body(t, msg, "list.txt"), "a\nb\r\n")
	expect(t, "note", strings.Contains(string(msg.Top().Children[2].Body()), "gone.png"), true)
	expect(t, "missing", hasDefect(msg, unpack.MissingAttachment), true)
	expect(t, "count", hasDefect(msg, unpack.WrongByteCount), true)

	outside := Write(t, filepath.Join(folder, "private", "link.pdf"), "private")
	if os.Symlink(filepath.Dir(outside), filepath.Join(folder, "Attachments", "7", "4")) != nil {
		t.Skip("no symbolic links here")
	}
	msg, err = unpack.ReadFile(path, nil)
	Must(t, err)
	expect(t, "behind a link", msg.Top().Children[3].MediaType, "text/plain")
}

func TestWebArchive(t *testing.T) {
	for _, format := range []int{plist.BinaryFormat, plist.XMLFormat} {
		msg := parse(t, framedPage(t, format))
		expect(t, "outline", outline(msg.Top()), "related(text/html image/png text/html text/html image/png)")
		expect(t, "title", msg.Top().Header("Subject"), "Rakes & hoes")
		expect(t, "location", msg.Top().Root().Location(), "https://example.org/")
		expect(t, "picture", body(t, msg, "image/png"), string(PNG(3, 3)))
		expect(t, "defects", len(msg.Defects()), 0)
		links, err := msg.Links()
		Must(t, err)
		var targets []string
		for _, link := range links {
			if link.Target != nil {
				targets = append(targets, link.Target.Section())
			}
		}
		expect(t, "targets", strings.Join(targets, " "), "2 3 4 2 5")
	}
}

func TestCutOffWebArchive(t *testing.T) {
	for _, format := range []int{plist.BinaryFormat, plist.XMLFormat} {
		data := framedPage(t, format)
		data = data[:len(data)*2/3]
		msg := parse(t, data)
		expect(t, "page", strings.HasPrefix(body(t, msg, "text/html"), "<title>Rakes"), true)
		expect(t, "defect", hasDefect(msg, unpack.DamagedWebArchive), true)
		expect(t, "original", body(t, msg, "page.webarchive"), string(data))
	}
}
