package charset

import (
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var (
	utf16LE = &Charset{Name: "utf-16le", encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), foreign: true}
	utf16BE = &Charset{Name: "utf-16be", encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), foreign: true}
	utf32LE = &Charset{Name: "utf-32le", encoding: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), foreign: true}
	utf32BE = &Charset{Name: "utf-32be", encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), foreign: true}
)

// ownCharsets are those that browsers lack, and those that need more said about
// them than the browsers' index says.
var ownCharsets = []*Charset{
	UTF8, Windows1252, utf16LE, utf16BE, utf32LE, utf32BE,
	utf7Charset, hzCharset, iso2022JP, iso2022JP2, iso2022KR,
	{Name: "ibm437", encoding: charmap.CodePage437},
	{Name: "ibm850", encoding: charmap.CodePage850},
	{Name: "ibm852", encoding: charmap.CodePage852},
	{Name: "ibm855", encoding: charmap.CodePage855},
	{Name: "ibm00858", encoding: charmap.CodePage858},
	{Name: "ibm860", encoding: charmap.CodePage860},
	{Name: "ibm862", encoding: charmap.CodePage862},
	{Name: "ibm863", encoding: charmap.CodePage863},
	{Name: "ibm865", encoding: charmap.CodePage865},
	{Name: "ibm037", encoding: charmap.CodePage037, foreign: true},
	{Name: "ibm1047", encoding: charmap.CodePage1047, foreign: true},
	{Name: "ibm01140", encoding: charmap.CodePage1140, foreign: true},
}

// aliases maps the labels that browsers lack, and that hold no code page number, to names.
var aliases = map[string]string{
	"utf7": "utf-7", "unicode-1-1-utf-7": "utf-7", "unicode-2-0-utf-7": "utf-7", "x-unicode-2-0-utf-7": "utf-7",
	"csunicode11utf7": "utf-7", "csutf7": "utf-7",
	"utf16": "utf-16le", "utf-32": "utf-32be",
	"hz":            "hz-gb-2312",
	"iso-2022-jp-1": "iso-2022-jp", "iso-2022-jp-ms": "iso-2022-jp", "csiso2022jp2": "iso-2022-jp-2",
	"csiso2022kr": "iso-2022-kr",
	"eucjp":       "euc-jp", "eucjp-ms": "euc-jp", "eucjp-win": "euc-jp", "sjis-win": "shift_jis",
	"euckr": "euc-kr", "uhc": "euc-kr", "ks-c-5601-1987": "euc-kr", "ks-c-5601": "euc-kr",
	"euc-cn": "gbk", "x-euc-cn": "gbk",
	"tis620":  "windows-874",
	"latin-1": "windows-1252", "latin-9": "iso-8859-15", "latin9": "iso-8859-15",
	"macroman": "macintosh", "mac-cyrillic": "x-mac-cyrillic",
	"cspc8codepage437": "ibm437", "cspc850multilingual": "ibm850", "cspcp852": "ibm852", "cspc862latinhebrew": "ibm862",
	"ebcdic-cp-us": "ibm037",
}

// codePages maps Windows code page numbers to labels.
var codePages = map[int]string{
	37: "ibm037", 437: "ibm437", 708: "iso-8859-6", 819: "iso-8859-1", 850: "ibm850", 852: "ibm852", 855: "ibm855",
	858: "ibm00858", 860: "ibm860", 862: "ibm862", 863: "ibm863", 865: "ibm865", 866: "ibm866",
	1047: "ibm1047", 1140: "ibm01140",

	874: "windows-874", 1250: "windows-1250", 1251: "windows-1251", 1252: "windows-1252", 1253: "windows-1253",
	1254: "windows-1254", 1255: "windows-1255", 1256: "windows-1256", 1257: "windows-1257", 1258: "windows-1258",

	932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 20932: "euc-jp", 20936: "gbk", 20949: "euc-kr",
	50220: "iso-2022-jp", 50221: "iso-2022-jp", 50222: "iso-2022-jp", 50225: "iso-2022-kr",
	51932: "euc-jp", 51936: "gbk", 51949: "euc-kr", 52936: "hz-gb-2312", 54936: "gb18030",

	1200: "utf-16le", 1201: "utf-16be", 12000: "utf-32le", 12001: "utf-32be", 65000: "utf-7", 65001: "utf-8",

	10000: "macintosh", 10007: "x-mac-cyrillic", 10017: "x-mac-cyrillic", 20127: "us-ascii", 20866: "koi8-r", 21866: "koi8-u",

	28591: "iso-8859-1", 28592: "iso-8859-2", 28593: "iso-8859-3", 28594: "iso-8859-4", 28595: "iso-8859-5",
	28596: "iso-8859-6", 28597: "iso-8859-7", 28598: "iso-8859-8", 28599: "iso-8859-9", 28603: "iso-8859-13",
	28605: "iso-8859-15", 38598: "iso-8859-8-i",
}

// codePagePrefixes are what mail programs write before a code page number.
var codePagePrefixes = []string{"cp", "ms", "ibm", "csibm", "windows", "win", "dos"}

// Lookup returns the charset that a label names, or nil if there is none.
// Letter case, quotes and white space around the label do not matter.
func Lookup(label string) *Charset {
	label = normalize(label)
	c := byName(label)
	if c != nil {
		return c
	}
	label = strings.ReplaceAll(label, "_", "-")
	if name, ok := aliases[label]; ok {
		return byName(name)
	}
	if number, ok := codePageNumber(label); ok {
		return ForCodePage(number)
	}
	return byName(label)
}

// ForCodePage returns the charset with a Windows code page number, or nil if there is none.
func ForCodePage(number int) *Charset { return byName(codePages[number]) }

func normalize(label string) string {
	return strings.ToLower(strings.Trim(label, " \t\r\n\"'"))
}

// byName looks a label up among the names of this package and the labels that browsers know.
func byName(label string) *Charset {
	own := ownCharset(label)
	if own != nil {
		return own
	}
	found, err := htmlindex.Get(label)
	if err != nil {
		return nil
	}
	name, err := htmlindex.Name(found)
	// Browsers map the charsets that they refuse to "replacement", which blanks the text.
	if err != nil || name == "replacement" {
		return nil
	}
	own = ownCharset(name)
	if own != nil {
		return own
	}
	return &Charset{Name: name, encoding: found}
}

func ownCharset(name string) *Charset {
	for _, c := range ownCharsets {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// codePageNumber reads labels such as "cp932", "ms949" and "x-windows-950".
func codePageNumber(label string) (int, bool) {
	label = strings.TrimPrefix(label, "x-")
	for _, prefix := range codePagePrefixes {
		digits, ok := strings.CutPrefix(label, prefix)
		if !ok {
			continue
		}
		number, err := strconv.Atoi(strings.TrimPrefix(digits, "-"))
		if err == nil {
			return number, true
		}
	}
	return 0, false
}
