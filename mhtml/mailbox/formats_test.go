package mailbox_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/unpack"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text) // A buffer does not fail.
	_ = w.Close()
	return out.String()
}

// wide returns ASCII text in UTF-16, with a byte order mark.
func wide(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func withCR(text string) string { return strings.ReplaceAll(text, "\n", "\r") }

func withCRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

const propertyList = "<?xml version=\"1.0\"?>\n<plist version=\"1.0\"><dict/></plist>\n"

func emlx(message string) string {
	return fmt.Sprintf("%-10d\n%s%s", len(message), message, propertyList)
}

var webArchive = `<?xml version="1.0"?><plist version="1.0"><dict><key>WebMainResource</key><dict>
<key>WebResourceData</key><data>` + base64.StdEncoding.EncodeToString([]byte("<a href=x>")) + `</data>
<key>WebResourceMIMEType</key><string>text/html</string>
<key>WebResourceURL</key><string>http://h/</string></dict></dict></plist>`

// firstLinks returns the first link of each message, as a reader gets it.
func firstLinks(t *testing.T, in *mailbox.Input) (urls []string) {
	t.Helper()
	for m, err := range in.Messages() {
		Must(t, err)
		msg, err := m.Parse(nil)
		Must(t, err)
		links, err := msg.Links()
		Must(t, err)
		urls = append(urls, links[0].URL)
	}
	return urls
}

func TestEveryFormatIsReadAsMIME(t *testing.T) {
	mbox := mboxOf(linked, linked)
	for content, count := range map[string]int{
		gzipped(linked): 1, wide(linked): 1, withCR(linked): 1, emlx(linked): 1, webArchive: 1, gzipped(webArchive): 1,
		gzipped(mboxOf(linked)): 1, gzipped(mbox): 2, gzipped(mbox) + gzipped(mbox): 4, wide(mbox): 2, withCR(mbox): 2, gzipped(wide(mbox)): 2,
	} {
		want := slices.Repeat([]string{"http://h/x"}, count)
		path := Write(t, filepath.Join(t.TempDir(), "mail"), content)
		fromFile := firstLinks(t, mailbox.Open([]string{path}, nil))
		fromPipe := firstLinks(t, mailbox.Open([]string{"-"}, &mailbox.InputOptions{Stdin: strings.NewReader(content)}))
		if !slices.Equal(fromFile, want) || !slices.Equal(fromPipe, want) {
			t.Errorf("%.30q: got %q from a file and %q from a pipe", content, fromFile, fromPipe)
		}
	}
}

func TestMboxInUTF16GetsNewLabels(t *testing.T) {
	const latin = "Content-Type: text/plain; charset=iso-8859-1\n\ncaf\xe9\n>From me\n"
	const multipart = "Content-Type: multipart/mixed; boundary=b\n\n--b\n" + latin + "\n--b--\n"
	// The bytes of Latin-1 are the low bytes of UTF-16.
	path := Write(t, filepath.Join(t.TempDir(), "mail"), wide(mboxOf(latin, multipart, latin)))
	rewritten := filepath.Join(t.TempDir(), "out")
	mirror(t, path, rewritten, nil)
	for _, path := range []string{path, rewritten} {
		var texts []string
		for m, err := range mailbox.Open([]string{path}, nil).Messages() {
			Must(t, err)
			msg, err := m.Parse(nil)
			Must(t, err)
			text, err := msg.Top().Root().Text()
			Must(t, err)
			texts = append(texts, text)
		}
		if !slices.Equal(texts, slices.Repeat([]string{"café\nFrom me\n"}, 3)) {
			t.Errorf("%s: got %q", filepath.Base(path), texts)
		}
	}
}

func TestConvertedFilesGetFittingNames(t *testing.T) {
	mbox := mboxOf(linked, plain)
	root := writeTree(t, map[string]string{
		"a.eml.gz": gzipped(linked), "cr.eml": withCR(plain), "wide.txt": wide(linked), "2024-May.txt.gz": gzipped(mbox),
		"both.txt": mboxOf(plain, plain), "both.txt.gz": gzipped(mbox), "1.emlx": emlx(linked), "M/cur/1.h,S=1:2,": gzipped(plain), "M/new/2.h": plain,
	})
	out := t.TempDir()
	if _, failures := mirror(t, root, out, nil); len(failures) > 0 {
		t.Errorf("got %q", failures)
	}
	expectTree(t, out, map[string]string{
		"a.eml": fixed(linked), "cr.eml": withCRLF(plain), "wide.txt": fixed(linked), "2024-May.txt": fixed(mbox),
		"both.txt": mboxOf(plain, plain), "both.txt.gz.mbox": fixed(mbox), "1.emlx": emlx(fixed(linked)), "M/cur/1.h,S=21:2,": plain, "M/new/2.h": plain,
	})

	root = writeTree(t, map[string]string{"a.webarchive": webArchive, "b.webarchive.gz": gzipped(webArchive), "c.webarchive": webArchive, "c.mhtml": plain})
	for _, paths := range [][]string{{root}, Glob(t, root+"/*")} {
		out = t.TempDir()
		in := mailbox.Open(paths, nil)
		sink, err := in.Mirror(out)
		run(t, in, toCID, sink, err)
		if got := strings.Join(slices.Sorted(maps.Keys(readTree(t, out))), " "); got != "a.mhtml b.mhtml c.mhtml c.webarchive.mhtml" {
			t.Errorf("got %s", got)
		}
		_, err = mhtml.Parse(Read(t, out+"/a.mhtml"), nil)
		Must(t, err)
	}
}

func TestInPlaceKeepsEachFormat(t *testing.T) {
	files := map[string]string{
		"a.gz": gzipped(linked), "b.gz": gzipped(mboxOf(linked, linked)), "c": wide(plain), "d": withCR(mboxOf(linked, linked)), "e": webArchive,
		"1.emlx": emlx(linked), "2.emlx": "999\n" + linked + propertyList, "3.emlx": emlx(plain),
	}
	root := writeTree(t, files)
	summary, failures := inPlace(t, root, toCID)
	if summary.Changed != 2 || strings.Count(strings.Join(failures, "\n"), "change its format") != 5 {
		t.Errorf("got %+v, %q", summary, failures)
	}
	files["1.emlx"] = emlx(fixed(linked))
	files["2.emlx"] = fmt.Sprint(len(fixed(linked)), "\n", fixed(linked), propertyList)
	expectTree(t, root, files)
}

func TestAppleMailStore(t *testing.T) {
	const (
		data    = "Work.mbox/0F4C9A1E-6B7D-4C3A-9E21-5D8F7A6B3C10/Data/1/"
		message = "Content-Type: multipart/mixed; boundary=b\n\n--b\n" + linked + "--b\nContent-Type: text/csv\n" +
			"Content-Disposition: attachment; filename=a.csv\nX-Apple-Content-Length: 5\n\n\n--b--\n"
	)
	files := map[string]string{
		data + "Messages/7.partial.emlx": emlx(message), data + "Attachments/7/2/a.csv": "seeds", data + "Messages/8.emlx": emlx(plain),
		"Work.mbox/Info.plist": "bplist00", "Work.mbox/Old.mbox/Messages/9.emlx": emlx(plain),
	}
	root := writeTree(t, files)
	if got := outputNames(t, root); got != "Work/7.html Work/8.html Work/Old/9.html" {
		t.Errorf("got %s", got)
	}

	// Without its Attachments folder, a copy must hold the attachment itself.
	out := t.TempDir()
	mirror(t, filepath.Join(root, data, "Messages"), out, nil)
	msg, err := mhtml.Parse(Read(t, out+"/7.eml"), nil)
	Must(t, err)
	if got := string(msg.Part("2").Body()); got != "seeds" {
		t.Errorf("the attachment holds %q", got)
	}

	files[data+"Messages/7.partial.emlx"] = emlx(fixed(message))
	out = t.TempDir()
	mirror(t, root, out, nil)
	expectTree(t, out, files)
	inPlace(t, filepath.Join(root, data, "Messages/7.partial.emlx"), toCID)
	expectTree(t, root, files)
}

func TestANamedOutputDecidesOnApplesEnvelope(t *testing.T) {
	root := writeTree(t, map[string]string{"1.emlx": emlx(linked)})
	for name, want := range map[string]string{"a.eml": fixed(linked), "a.emlx": emlx(fixed(linked)), "a": emlx(fixed(linked))} {
		mirror(t, root+"/1.emlx", filepath.Join(root, name), nil)
		if got := string(Read(t, filepath.Join(root, name))); got != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

// endless yields its text again and again, and counts the bytes.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(p)
	return len(p), nil
}

func firstError(in *mailbox.Input) error {
	for _, err := range in.Messages() {
		if err != nil {
			return err
		}
	}
	return nil
}

func TestWhatIsNoMailIsRefusedUnread(t *testing.T) {
	for head, want := range map[string]error{"!BDN": unpack.ErrPST, "PK\x03\x04": mhtml.ErrNotMIME} {
		pipe := &endless{text: head}
		if err := firstError(mailbox.Open([]string{"-"}, &mailbox.InputOptions{Stdin: pipe})); !errors.Is(err, want) || pipe.read > 1<<20 {
			t.Errorf("%q: got %v after %d bytes", head, err, pipe.read)
		}
		path := Write(t, filepath.Join(t.TempDir(), "large"), head)
		Must(t, os.Truncate(path, 2<<20))
		if err := firstError(mailbox.Open([]string{path}, &mailbox.InputOptions{MaxSize: 1 << 20})); !errors.Is(err, want) {
			t.Errorf("%q: got %v", head, err)
		}
	}
}

func TestGzipExpansionIsLimitedForEachMessage(t *testing.T) {
	large := plain + strings.Repeat("text\n", 1<<20)
	many := mboxOf(slices.Repeat([]string{plain + strings.Repeat("text\n", 1000)}, 1000)...)
	for content, isRefused := range map[string]bool{large: true, mboxOf(large): true, mboxOf(plain, large): true, many: false} {
		path := Write(t, filepath.Join(t.TempDir(), "mail.gz"), gzipped(content))
		err := firstError(mailbox.Open([]string{path}, &mailbox.InputOptions{Limits: &mhtml.Options{MaxOutput: 500_000}}))
		if _, isLimit := errors.AsType[*mhtml.LimitError](err); isLimit != isRefused || !isLimit && err != nil {
			t.Errorf("%d bytes: got %v", len(content), err)
		}
	}
}

func TestDamagedGzipGivesWhatCanBeRead(t *testing.T) {
	mbox := mboxOf(linked, linked, plain)
	content := gzipped(mbox)
	root := writeTree(t, map[string]string{"list.gz": content[:len(content)-4]})
	summary, failures := mirror(t, root+"/list.gz", root+"/list", nil)
	if summary.Messages != 3 || len(failures) != 1 || !strings.Contains(failures[0], "damaged") || string(Read(t, root+"/list")) != fixed(mbox) {
		t.Errorf("got %+v, %q", summary, failures)
	}
}

func TestDamageInAContainerIsAWarningForEveryFunction(t *testing.T) {
	content := gzipped(plain)
	root := writeTree(t, map[string]string{"a.gz": content[:len(content)-4], "b.emlx": "999\n" + plain + propertyList})
	var warnings []string
	opts := &mailbox.Options{Report: func(o *mailbox.Outcome) { warnings = append(warnings, o.Warnings...) }}
	_, err := mailbox.Run(t.Context(), mailbox.Open([]string{root}, nil).Messages(), parsed, mailbox.ToWriter(io.Discard), opts)
	if want := []string{string(unpack.DamagedGzip), string(unpack.WrongByteCount)}; err != nil || !slices.Equal(warnings, want) {
		t.Errorf("got %q, %v", warnings, err)
	}
}

func TestContainersAreOpenedOnlyForReaders(t *testing.T) {
	for _, path := range Corpus(t, "tnef") {
		content := Read(t, path)
		alone, err := unpack.Parse(content, nil)
		if err != nil || unpack.Detect(content) != unpack.TNEF {
			continue
		}
		want, _ := alone.Links()
		m := &mailbox.Message{Data: []byte("Content-Type: multipart/mixed; boundary=b\n\n--b\n\nnote\n--b\nContent-Type: application/ms-tnef\n" +
			"Content-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString(content) + "\n--b--\n")}
		msg, err := m.Parse(nil)
		Must(t, err)
		got, _ := msg.Links()
		result, err := toCID(m)
		Must(t, err)
		if len(got) != len(want) || result.Output != nil || (len(result.Warnings) == 1) != (len(want) > 0) {
			t.Errorf("%s: %d of %d links, and warnings %q", path, len(got), len(want), result.Warnings)
		}
	}
}
