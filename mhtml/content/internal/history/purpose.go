package history

import "strings"

// Purpose is what a message's header block says it is.
type Purpose uint8

// The purposes of a message.
const (
	Unknown  Purpose = iota // it has no subject
	Original                // it has a subject and answers nothing
	Reply
	Forward
)

// PurposeOf judges by the subject, and by whether the message refers to another.
func PurposeOf(subject string, hasReferences bool) Purpose {
	rest := strings.TrimSpace(subject)
	for strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, "[Fwd:") {
		_, rest, _ = strings.Cut(rest, "]") // A list or a gateway has put its tag first.
		rest = strings.TrimSpace(rest)
	}
	prefix, _, _ := cutLabel(strings.TrimPrefix(rest, "["))
	prefix = strings.TrimRight(prefix, "[]()^0123456789")
	switch {
	case words().forwardPrefixes[prefix] || strings.HasSuffix(rest, "(fwd)") && !words().replyPrefixes[prefix]:
		return Forward
	case hasReferences || words().replyPrefixes[prefix]:
		return Reply
	case subject == "":
		return Unknown
	}
	return Original
}
