package unpack

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack/internal/budget"
	"github.com/relink/relink/mhtml/unpack/internal/mapi"
	"github.com/relink/relink/mhtml/unpack/internal/rtf"
)

// outlookFormat is one of the two containers of Outlook's messages.
type outlookFormat struct {
	read      func([]byte, *budget.Budget) (m *mapi.Message, damaged bool, err error)
	mediaType string
	defect    mhtml.DefectKind
}

var (
	msgFormat  = outlookFormat{mapi.ReadMSG, "application/vnd.ms-outlook", DamagedMSG}
	tnefFormat = outlookFormat{mapi.ReadTNEF, "application/ms-tnef", DamagedTNEF}
)

// item is an Outlook message on its way to MIME (MS-OXCMAIL section 2.1).
type item struct {
	*mapi.Message
	charset *charset.Charset // of the strings that are not Unicode; nil if unknown
	// transport is the header block that the message arrived with. A draft has none.
	transport transportHeader

	text, html []byte
	related    []*mhtml.Draft // the files that the HTML shows
	files      []*mhtml.Draft // the other files, and attached messages
	signed     *mhtml.Draft   // a multipart/signed, which stands for the whole body

	damaged, bodyDamaged bool
	// lossy is set if the item, or one within it, holds what MIME has no place for.
	lossy bool
}

func (j *job) convertOutlook(format *outlookFormat, data []byte, name string) ([]byte, error) {
	it, err := j.readOutlook(format, data)
	if err != nil {
		return nil, err
	}
	if it.Message == nil && it.damaged {
		return nil, notMailError("it is an Outlook .msg or another Office file, too damaged to be read")
	}
	if it.Message == nil {
		return nil, notMailError("it is an Office file that holds no Outlook message")
	}
	original := attachment{name: name, mediaType: format.mediaType, content: data}
	if err := j.keepIfNeeded(it, original); err != nil {
		return nil, err
	}
	return j.composeItem(it)
}

// readOutlook reads a container, and notes its damage. The item has no Message if the container has none.
func (j *job) readOutlook(format *outlookFormat, data []byte) (*item, error) {
	m, damaged, err := format.read(data, j.budget)
	if err != nil || m == nil {
		return &item{damaged: damaged}, err
	}
	it, err := j.readItem(m, nil)
	if err != nil {
		return nil, err
	}
	it.damaged = it.damaged || damaged
	if it.damaged {
		j.note(format.defect)
	}
	return it, nil
}

// keepIfNeeded adds the container to an item's files, if they and the body may not hold all that it does.
func (j *job) keepIfNeeded(it *item, original attachment) error {
	if !it.damaged && !it.lossy {
		return nil
	}
	return j.addFile(it, original.kept())
}

// fieldLists are the properties that are split into many header fields or addresses.
var fieldLists = [...]mapi.ID{mapi.TransportMessageHeaders, mapi.DisplayTo, mapi.DisplayCc, mapi.DisplayBcc, mapi.ReplyRecipientEntries}

func (j *job) readItem(m *mapi.Message, outerCharset *charset.Charset) (*item, error) {
	for _, id := range fieldLists {
		if err := j.budget.CheckHeader(len(m.Find(id).Value) / 2); err != nil { // UTF-16 may shrink by half.
			return nil, err
		}
	}
	it := &item{Message: m, charset: m.Charset()}
	it.transport = readTransportHeader(m.Find(mapi.TransportMessageHeaders).Text(it.charset))
	it.charset = cmp.Or(it.charset, it.transport.charset(), outerCharset)
	it.lossy = hasOwnFields(it.textOf(mapi.MessageClass))
	if err := j.readBody(it); err != nil {
		return nil, err
	}
	shown := contentIDsIn(it.html)
	for _, a := range m.Attachments {
		if err := j.readAttachment(it, a, shown); err != nil {
			return nil, err
		}
	}
	return it, nil
}

// textOf returns the first of some properties that is not empty.
func (it *item) textOf(ids ...mapi.ID) string { return it.Text(it.charset, ids...) }

// hasOwnFields reports whether a message class is that of an appointment, a contact or the like.
func hasOwnFields(class string) bool {
	kinds := [...]string{"ipm.appointment", "ipm.schedule", "ipm.microsoft schedule", "ipm.contact", "ipm.distlist", "ipm.task", "ipm.activity"}
	class = strings.ToLower(class)
	return slices.ContainsFunc(kinds[:], func(kind string) bool { return strings.HasPrefix(class, kind) })
}

// readBody finds the text and the HTML. The RTF is read only if there is no other HTML.
func (j *job) readBody(it *item) error {
	it.text = nilIfBlank(it.PlainBody(it.charset))
	it.html = nilIfBlank(it.HTMLBody(it.charset))
	compressed := it.Find(mapi.RTFCompressed).Value
	if it.html != nil || len(compressed) == 0 {
		return nil
	}
	document, damaged, err := rtf.Decompress(compressed, j.budget)
	it.damaged = damaged
	it.bodyDamaged = damaged
	if err != nil || len(document) == 0 {
		return err
	}
	fallback := cmp.Or(it.charset, charset.Windows1252)
	origin := rtf.OriginOf(document)
	if origin == rtf.FromHTML {
		it.html = nilIfBlank(rtf.Extract(document, fallback))
		return nil
	}
	if it.text == nil {
		it.text = nilIfBlank(rtf.Extract(document, fallback))
	}
	if origin != rtf.Native {
		return nil
	}
	return j.addFile(it, attachment{name: "body.rtf", mediaType: "application/rtf", content: bytes.TrimRight(document, "\x00")})
}

func nilIfBlank(text []byte) []byte {
	if isBlank(text) {
		return nil
	}
	return text
}

// bodyOf returns an item's text and HTML as one part, or nil if it has neither.
func (j *job) bodyOf(it *item) (*mhtml.Draft, error) {
	if it.signed != nil {
		return it.signed, nil
	}
	var text, html *mhtml.Draft
	var err error
	if it.text != nil {
		text, err = j.newText("text/plain", it.text)
	}
	if it.html != nil && err == nil {
		html, err = j.newText("text/html", it.html)
	}
	page := join("related", slices.Insert(it.related, 0, html)...)
	if it.bodyDamaged || !sharesWords(it.text, it.html) { // Then the HTML must not hide the text.
		return join("mixed", text, page), err
	}
	return join("alternative", text, page), err
}

// sharesWords reports whether text can be the plain form of some HTML. Outlook makes the one from
// the other, but other programs set each on its own, and an alternative would then hide the text.
// Only words in ASCII count, since HTML may spell others with character references.
func sharesWords(text, html []byte) bool {
	const shortestWord, wordsTried = 4, 20
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	tried := 0
	for word := range bytes.FieldsFuncSeq(text, isNoLetter) {
		if len(word) < shortestWord || !ascii.Valid(word) {
			continue
		}
		if bytes.Contains(html, word) {
			return true
		}
		tried++
		if tried == wordsTried {
			break
		}
	}
	return tried < 2 // A single word may be split by markup.
}

// composeItem writes an item as a whole message.
func (j *job) composeItem(it *item) ([]byte, error) {
	body, err := j.bodyOf(it)
	if err != nil {
		return nil, err
	}
	if body == nil {
		body = mhtml.NewText("text/plain", "")
	}
	top := join("mixed", slices.Insert(it.files, 0, body)...)
	block, err := j.headerOf(it)
	if err != nil {
		return nil, err
	}
	return top.AppendTo(block)
}
