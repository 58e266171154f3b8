package convert_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/convert"
	"github.com/relink/relink/mhtml/render"
)

func dirFiles(t *testing.T, message string, opts *convert.Options) map[string]string {
	t.Helper()
	folder, err := convert.Dir(parse(t, message), opts)
	Must(t, err)
	files := map[string]string{}
	for name, content := range folder.Files() {
		files[name] = text(t, content)
	}
	return files
}

func TestAttachmentsKeepTheirBytesUnderInertNames(t *testing.T) {
	const live = "<?xml version='1.0' encoding='ISO-8859-1'?><svg xmlns='http://www.w3.org/2000/svg' onload='caf\xe9'/>"
	attached := func(mediaType, name string) string {
		return Part(mediaType, live, "Content-ID: <"+name+">", "Content-Disposition: attachment; filename="+name)
	}
	attachments := []string{attached("image/svg+xml", "a.svg"), attached("text/html", "index.html"), attached("text/css", "b.css"), attached("x/y", "c.xls")}
	const body = `<img src="cid:a.svg"><a href="cid:index.html">x</a><link rel=stylesheet href="cid:b.css">`
	for kind, first := range map[string]string{"mail": Part("text/html", body), "saved page": page(body)} {
		files := dirFiles(t, Multipart("related", append([]string{first}, attachments...)...), nil)
		maps.DeleteFunc(files, func(_, content string) bool { return content != live })
		got := strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(files)), " "), "-2", "")
		if got != "a.svg.bin b.css c.xls.bin index.html.bin" {
			t.Errorf("%s: the exact bytes are in %q", kind, got)
		}
	}
}

func TestSVGIsInertWhateverMailUsesItAs(t *testing.T) {
	picture := Part("image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" onload="live"/>`, "Content-ID: <s>")
	for _, body := range []string{"<img src=cid:s>", "<video src=cid:s></video><img src=cid:s>"} {
		for name, content := range dirFiles(t, Multipart("related", Part("text/html", body), picture), nil) {
			if strings.Contains(content, "live") && !strings.HasSuffix(name, ".bin") {
				t.Errorf("%s: %s is live", body, name)
			}
		}
	}
}

func TestSharedImageStaysOutOfImageSet(t *testing.T) {
	got, _ := toHTML(t, Multipart("related", page("<img src=a><img src=a><p style='background:image-set(url(a) 1x)'>"), Image("a", 190)))
	expectIn(t, got, "#relink-1", "image-set(url('data:image/png")
}

func TestUnusedNamedFileIsOffered(t *testing.T) {
	invoice := Part("application/pdf", "%PDF", "Content-ID: <i>", "Content-Disposition: inline; filename=invoice.pdf")
	for _, first := range []string{Part("text/html", "mail"), page("<table><tr><td><textarea>saved")} {
		got, _ := toHTML(t, Multipart("related", first, invoice, Image("spare.png", 1)))
		expectIn(t, got, `download="invoice.pdf"`)
		if strings.Contains(got, "<textarea>") {
			expectIn(t, got, "</textarea></table><p", "!spare.png")
		}
	}
}

func TestCallerStoresFiles(t *testing.T) {
	opts := &convert.Options{InFrame: true, FileURL: func(file render.File) string { return "../store/" + file.Filename }}
	files := dirFiles(t, Multipart("related", page(`<img src=a.png><a href=https://h/ target=_self>x</a>`), Image("a.png", 1)), opts)
	expectIn(t, files["index.html"], `src="../store/a.png"`, `<a target="_blank"`)
	if len(files) != 1 {
		t.Errorf("got %d files", len(files))
	}
}

func TestArchiveKeepsAddresses(t *testing.T) {
	const headers = "From: =?utf-8?Q?Doe=2C_John?= <j@example.org>\r\nTo: \"Müller, Hans\" <h@example.org>\r\nTo: b@example.org\r\n"
	file, err := convert.MHTML(parse(t, headers+Part("text/html", "hi")), nil)
	Must(t, err)
	archive, err := mail.ReadMessage(strings.NewReader(text(t, file)))
	Must(t, err)
	var got []string
	for _, name := range []string{"From", "To"} {
		addresses, err := archive.Header.AddressList(name)
		Must(t, err)
		for _, a := range addresses {
			got = append(got, a.Name+"|"+a.Address)
		}
	}
	want := []string{"Doe, John|j@example.org", "Müller, Hans|h@example.org", "|b@example.org"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestDanglingAndRemoteAreCountedApart(t *testing.T) {
	const body = `<img src=https://h/a><img src=https://h/a><img src=cid:gone><iframe src=cid:lost></iframe>`
	for _, message := range []string{page(body), Part("text/html", body)} {
		file, err := convert.HTML(parse(t, message), nil)
		Must(t, err)
		if file.Dangling != 2 || file.MissingRemote != 1 || len(file.Missing) != 3 {
			t.Errorf("got %+v", file.Report)
		}
	}
}

func TestDiamondsAreSizedBeforeTheyAreBuilt(t *testing.T) {
	for _, kind := range []struct{ mediaType, use string }{
		{"text/css", `@import "%d";`}, {"text/html", `<iframe src=%d></iframe>`}, {"text/html", `<object data=%d></object>`},
	} {
		parts := []string{page(`<link rel=stylesheet href=0>`)}
		if kind.mediaType == "text/html" {
			parts[0] = page(fmt.Sprintf(kind.use, 0))
		}
		for i := range 30 {
			parts = append(parts, At(fmt.Sprint(i), kind.mediaType, strings.Repeat(fmt.Sprintf(kind.use, i+1), 2)))
		}
		m := parse(t, Multipart("related", parts...))
		var err error
		size := Allocated(func() { _, err = convert.HTML(m, nil) })
		if !errors.As(err, new(*mhtml.LimitError)) || size > 10<<20 {
			t.Errorf("%s: %d bytes allocated, and error %v", kind.use, size, err)
		}
	}
}

func TestLargeImageIsNotHeldTwice(t *testing.T) {
	image := append(PNG(1, 1), make([]byte, 16<<20)...)
	archive := Multipart("related", page("<img src=a>"), Base64("image/png", image, "Content-Location: http://example.org/a"))
	for _, message := range []string{archive, "To: a@example.org\r\n" + archive} {
		m := parse(t, message)
		size := Allocated(func() {
			for _, toFile := range []func(*mhtml.Message, *convert.Options) (*convert.File, error){convert.HTML, convert.MHTML} {
				file, err := toFile(m, nil)
				Must(t, err)
				_, err = file.WriteTo(io.Discard)
				Must(t, err)
			}
		})
		if size > 4<<20 {
			t.Errorf("%d bytes allocated", size)
		}
		file, err := convert.MHTML(m, nil)
		Must(t, err)
		if !bytes.Equal(parse(t, text(t, file)).Parts()[2].Body(), image) {
			t.Error("the image changed")
		}
	}
}
