package thread

import "strings"

// BaseSubject returns a decoded subject in lower case and without the marks of
// replies, forwards and mailing lists (RFC 5256 section 2.1). It also reports
// whether it removed the mark of a reply or a forward.
func BaseSubject(subject string) (base string, isReply bool) {
	base = strings.ToLower(strings.Join(strings.Fields(subject), " "))
	for {
		base = strings.Trim(base, " ")
		if rest, ok := cutReplyMark(base); ok {
			base = rest
			isReply = true
			continue
		}
		if rest := withoutBlob(base); rest != base && rest != "" {
			base = rest
			continue
		}
		inner, isWrapped := strings.CutPrefix(base, "[fwd:")
		if !isWrapped || !strings.HasSuffix(inner, "]") {
			return base, isReply
		}
		base = strings.TrimSuffix(inner, "]")
		isReply = true
	}
}

// cutReplyMark removes a trailing "(fwd)", or a leading "re:", "fw:" or "fwd:", which may have a blob before its colon.
func cutReplyMark(subject string) (string, bool) {
	if rest, ok := strings.CutSuffix(subject, "(fwd)"); ok {
		return rest, true
	}
	for _, mark := range []string{"re", "fwd", "fw"} {
		if rest, ok := strings.CutPrefix(subject, mark); ok {
			return strings.CutPrefix(withoutBlob(strings.TrimLeft(rest, " ")), ":")
		}
	}
	return "", false
}

// withoutBlob removes a leading text in brackets, such as the name of a mailing list.
func withoutBlob(subject string) string {
	inner, ok := strings.CutPrefix(subject, "[")
	if !ok {
		return subject
	}
	end := strings.IndexAny(inner, "[]")
	if end < 0 || inner[end] == '[' {
		return subject
	}
	return strings.TrimLeft(inner[end+1:], " ")
}
