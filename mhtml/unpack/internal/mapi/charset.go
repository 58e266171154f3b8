package mapi

import (
	"cmp"
	"unicode/utf8"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/rewrite"
)

const (
	codePageUTF16 = 1200
	codePageUTF8  = 65001
)

// Charset returns the charset of the strings that are not Unicode, or nil if the message does not say.
// They are in the code page of the Windows that wrote them, whatever charset the mail travelled in.
func (m *Message) Charset() *charset.Charset {
	return charset.ForCodePage(cmp.Or(
		windowsCodePage(m.Integer(MessageCodepage)),
		codePageOfLocale(m.Integer(MessageLocaleID)),
		windowsCodePage(m.Integer(InternetCodepage)),
	))
}

// PlainBody returns the [Body] in UTF-8. The charset is that of the other strings.
func (m *Message) PlainBody(others *charset.Charset) []byte { return m.bodyText(m.Find(Body), others) }

// bodyText reads a body that is stored as a string. Unlike the subject, it follows the mail's charset before the locale.
func (m *Message) bodyText(body Property, others *charset.Charset) []byte {
	internet := m.Integer(InternetCodepage)
	if body.Type == TypeString8 && internet == codePageUTF8 && utf8.Valid(body.Value) {
		return body.Text(charset.UTF8)
	}
	own := cmp.Or(windowsCodePage(m.Integer(MessageCodepage)), windowsCodePage(internet))
	return body.Text(cmp.Or(charset.ForCodePage(own), others))
}

// HTMLBody returns the [HTML] in UTF-8. The charset is that of the other strings.
func (m *Message) HTMLBody(others *charset.Charset) []byte {
	body := m.Find(HTML)
	if body.Type != TypeBinary {
		return m.bodyText(body, others)
	}
	// The code page and the meta tag are both often left over from before a conversion to UTF-8.
	if !ascii.Valid(body.Value) && utf8.Valid(body.Value) {
		return body.Text(charset.UTF8)
	}
	internet := m.Integer(InternetCodepage)
	if windowsCodePage(internet) != 0 {
		return body.Text(charset.ForCodePage(internet))
	}
	_, name := rewrite.Decode(body.Value, rewrite.SyntaxHTML, nil)
	declared := charset.Lookup(name)
	if declared == charset.Windows1252 || declared == charset.UTF8 { // The one is a default, and the other is ruled out.
		declared = others
	}
	return body.Text(declared)
}

// windowsCodePage returns the code page in which Windows keeps the text of another.
// It returns 0 for ASCII and Unicode, which say nothing about that.
func windowsCodePage(codePage int) int {
	switch codePage {
	case codePageUTF16, 1201, 20127, 65000, codePageUTF8:
		return 0
	case 20932, 50220, 50221, 50222, 51932:
		return 932
	case 20936, 51936, 52936, 54936:
		return 936
	case 50225, 51949:
		return 949
	case 852, 28592:
		return 1250
	case 866, 20866, 21866, 28595:
		return 1251
	case 28591, 28605:
		return 1252
	case 28597:
		return 1253
	case 28593, 28599:
		return 1254
	case 28598, 38598:
		return 1255
	case 708, 28596:
		return 1256
	case 28594, 28603:
		return 1257
	}
	if charset.ForCodePage(codePage) == nil {
		return 0
	}
	return codePage
}

// codePageOfLocale returns the code page that Windows uses for a locale ID (MS-LCID), or 0 for none.
func codePageOfLocale(locale int) int {
	switch uint16(locale) { // Languages with two scripts
	case 0x0404, 0x0C04, 0x1404, 0x7C04: // traditional Chinese
		return 950
	case 0x0C1A, 0x1C1A, 0x201A, 0x281A, 0x301A, 0x082C, 0x0843: // Serbian, Bosnian, Azerbaijani and Uzbek in Cyrillic
		return 1251
	}
	const languageBits = 0x3FF
	switch locale & languageBits {
	case 0x00, 0x7F: // neutral and invariant
		return 0
	case 0x1E: // Thai
		return 874
	case 0x11: // Japanese
		return 932
	case 0x04: // Chinese
		return 936
	case 0x12: // Korean
		return 949
	case 0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24, 0x42: // Central European languages, and Turkmen
		return 1250
	case 0x02, 0x19, 0x22, 0x23, 0x28, 0x2F, 0x3F, 0x40, 0x44, 0x50, 0x6D, 0x85: // languages in Cyrillic
		return 1251
	case 0x08: // Greek
		return 1253
	case 0x1F, 0x2C, 0x43: // Turkish, Azerbaijani and Uzbek
		return 1254
	case 0x0D: // Hebrew
		return 1255
	case 0x01, 0x20, 0x29, 0x80, 0x8C: // languages in Arabic script
		return 1256
	case 0x25, 0x26, 0x27: // Baltic languages
		return 1257
	case 0x2A: // Vietnamese
		return 1258
	}
	return 1252
}
