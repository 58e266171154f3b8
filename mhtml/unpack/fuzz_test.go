package unpack_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"howett.net/plist"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
	"github.com/relink/relink/mhtml/unpack/internal/cfb"
	"github.com/relink/relink/mhtml/unpack/internal/fixture"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
)

// checkAnyInput holds for all input: it is refused for a stated reason, or it
// gives the same bytes each time, and a message with nothing left to open.
func checkAnyInput(t *testing.T, data []byte) {
	opts := &mhtml.Options{MaxOutput: 4 << 20}
	original := bytes.Clone(data)
	msg, err := unpack.Parse(data, opts)
	if !bytes.Equal(data, original) {
		t.Fatal("the input was changed")
	}
	if _, isLimit := errors.AsType[*mhtml.LimitError](err); isLimit || errors.Is(err, mhtml.ErrNotMIME) {
		return
	}
	Must(t, err)
	if again, err := unpack.Open(msg); again != msg {
		t.Fatalf("a second Open gave another message, with the error %v", err)
	}
	first, err := unpack.Convert(data, "", opts)
	Must(t, err)
	second, err := unpack.Convert(data, "", opts)
	Must(t, err)
	if !bytes.Equal(first.Data, second.Data) {
		t.Fatal("two conversions differ")
	}
}

func fuzz(f *testing.F, wrap func([]byte) string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) { checkAnyInput(t, []byte(wrap(data))) })
}

func asItIs(data []byte) string { return string(data) }

func outlookSeeds(write func(*mapi.Message) []byte) [][]byte {
	odd := fixture.Message(
		fixture.Text8(mapi.TransportMessageHeaders, "Title\r\nFrom: a@b\r\n c\r\nContent-Type: text/plain; charset=koi8-r\r\n\r\n"),
		fixture.Integer(mapi.InternetCodepage, 50220),
		fixture.Binary(mapi.HTML, []byte("<meta charset=big5>\xa4\xa4")),
		fixture.Binary(mapi.ReplyRecipientEntries, replyList("Desk", "desk@example.org")),
	)
	odd.Attachments = []*mapi.Attachment{
		{Object: &cfb.Entry{IsStorage: true, Children: []*cfb.Entry{{Name: "\x01Ole10Native", Data: packagedFile("a.txt", "a")}}}},
		fixture.File("", []byte(Multipart("signed", Part("text/plain", "a"))), fixture.Text(mapi.AttachMIMETag, "multipart/signed")),
	}
	return [][]byte{write(letter()), write(odd)}
}

func FuzzMSG(f *testing.F) { fuzz(f, asItIs, outlookSeeds(fixture.MSG)...) }

func FuzzTNEF(f *testing.F) { fuzz(f, asItIs, append(outlookSeeds(fixture.TNEF), oldTNEF())...) }

func FuzzWebArchive(f *testing.F) {
	binary := framedPage(f, plist.BinaryFormat)
	fuzz(f, asItIs, binary, binary[:len(binary)-100], framedPage(f, plist.XMLFormat))
}

func FuzzSavedMessage(f *testing.F) {
	message := "Subject: a\n" + Multipart("mixed", Part("text/plain", "é"), Part("image/png", "", "X-Apple-Content-Length: 9"))
	fuzz(f, asItIs, fixture.EMLX(message, 0), fixture.EMLX(message, 9), fixture.Gzip([]byte(message)),
		fixture.UTF16("\ufeff"+message), []byte("Subject: a\rTo: b\r\rc\r"))
}

func FuzzSignedData(f *testing.F) {
	entity := []byte(Part("text/html", "<p>a"))
	fuzz(f, func(data []byte) string { return Base64("application/pkcs7-mime", data) },
		fixture.SignedData(entity, false), fixture.SignedData(entity, true), fixture.SignedData(nil, true))
}

func FuzzAppleFile(f *testing.F) {
	fuzz(f, func(data []byte) string {
		apple := Base64("application/applefile", data)
		return Multipart("mixed", apple, Multipart("appledouble", apple, Part("image/png", "a")))
	}, fixture.AppleFile("a.txt", []byte("a")), fixture.AppleFile("caf\x8e", nil))
}

func FuzzUUEncode(f *testing.F) {
	file := []byte(fixture.UUEncode("a.png", PNG(3, 3)))
	fuzz(f, func(data []byte) string { return "Subject: a\n\n" + string(data) }, slices.Concat([]byte("a\n"), file, file), file[:90])
}
