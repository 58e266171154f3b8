package body

import (
	"bytes"
	"html"
	"strings"
	"unicode"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/transfer"
	"github.com/relink/relink/rewrite"
)

// LinkFunc returns the href for a URL found in text, or false to leave it as text.
type LinkFunc func(url string) (href string, ok bool)

// AppendText appends a part as HTML that shows it as plain text, with its URLs as links.
func AppendText(out []byte, p *mhtml.Part, link LinkFunc) []byte {
	text, _ := rewrite.Decode(p.Body(), rewrite.SyntaxHTML, p.RewriteOptions(nil))
	text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	if strings.EqualFold(p.Param("format"), "flowed") {
		text = unflow(text, strings.EqualFold(p.Param("delsp"), "yes"))
	}
	// The parser drops one line break after <pre>.
	out = append(out, "<pre style=\"white-space:pre-wrap;overflow-wrap:anywhere\">\n"...)
	for {
		start, end := findURL(text)
		if start < 0 {
			return append(appendEscaped(out, text), "</pre>\n"...)
		}
		out = appendEscaped(out, text[:start])
		url := string(text[start:end])
		if strings.HasPrefix(url, "www.") {
			url = "https://" + url
		}
		if href, ok := link(url); ok {
			out = appendEscaped(append(out, `<a href="`...), []byte(href))
			out = appendEscaped(append(out, `" target="_blank" rel="noopener noreferrer">`...), text[start:end])
			out = append(out, "</a>"...)
		} else {
			out = appendEscaped(out, text[start:end])
		}
		text = text[end:]
	}
}

var entities = [256]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", 0: "\ufffd"}

func appendEscaped(out, text []byte) []byte {
	copied := 0
	for i, c := range text {
		if c <= '>' && entities[c] != "" {
			out, copied = append(append(out, text[copied:i]...), entities[c]...), i+1
		}
	}
	return append(out, text[copied:]...)
}

// findURL returns the span of the first web or mailto URL in text, or -1.
func findURL(text []byte) (start, end int) {
	for i, c := range text {
		if c != ':' && c != '.' {
			continue
		}
		for _, opening := range []string{"https://", "http://", "mailto:", "www."} {
			start = i - strings.IndexByte(opening, c)
			if start > i || start < 0 || !bytes.HasPrefix(text[start:], []byte(opening)) || start > 0 && isWordByte(text[start-1]) {
				continue
			}
			if end = start + urlLength(text[start:]); end > start+len(opening) {
				return start, end
			}
		}
	}
	return -1, -1
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '@' || c == '/'
}

// urlLength leaves out the punctuation of the sentence around a URL.
func urlLength(text []byte) int {
	end := bytes.IndexFunc(text, func(r rune) bool {
		return r <= ' ' || r == '<' || r == '>' || r == '"' || r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.IsPunct(r))
	})
	if end < 0 {
		end = len(text)
	}
	unopened := bytes.Count(text[:end], []byte(")")) - bytes.Count(text[:end], []byte("("))
	for ; end > 0; end-- {
		if c := text[end-1]; c == ')' && unopened > 0 {
			unopened--
		} else if strings.IndexByte(".,;:!?']*", c) < 0 {
			break
		}
	}
	return end
}

// unflow joins the lines of format=flowed text (RFC 3676 section 4).
func unflow(text []byte, deleteSpace bool) []byte {
	out := make([]byte, 0, len(text))
	openDepth := -1 // the quote depth of the paragraph being joined
	for len(text) > 0 {
		var line []byte
		line, _, text = transfer.CutLine(text)
		content := bytes.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = bytes.TrimPrefix(content, []byte(" "))
		signature := string(content) == "-- "
		if openDepth >= 0 && (depth != openDepth || signature) {
			out, openDepth = append(out, '\n'), -1
		}
		if openDepth < 0 && depth > 0 {
			out = append(append(out, line[:depth]...), ' ')
		}
		switch out = append(out, content...); {
		case signature || !bytes.HasSuffix(content, []byte(" ")):
			out, openDepth = append(out, '\n'), -1
		case deleteSpace:
			out, openDepth = out[:len(out)-1], depth
		default:
			openDepth = depth
		}
	}
	return out
}

// AppendHeading appends the main headers of a forwarded message.
func AppendHeading(out []byte, message *mhtml.Part) []byte {
	out = append(out, `<div style="margin:1.5em 0 1em;padding-top:.6em;border-top:1px solid #bbb;font:14px/1.4 sans-serif">`...)
	for _, name := range []string{"From", "To", "Cc", "Date", "Subject"} {
		if value := message.Header(name); value != "" {
			out = append(out, "<b>"+name+":</b> "+html.EscapeString(value)+"<br>"...)
		}
	}
	return append(out, "</div>\n"...)
}
