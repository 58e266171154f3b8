package mailbox

import "github.com/relink/relink/mhtml"

// Rewrite returns the [Func] that rewrites each message by a policy.
func Rewrite(policy mhtml.Policy, opts *mhtml.Options) Func {
	return func(m *Message) (Result, error) {
		if m.scratch == nil {
			defer m.releaseScratch() // The output holds nothing that was decoded.
		}
		msg, err := m.parse(m.Data, opts)
		if err != nil {
			return Result{}, err
		}
		out, err := msg.Rewrite(policy)
		if err != nil {
			return Result{}, err
		}
		result := Result{Rewritten: out.Rewritten, Dangling: out.Dangling, Warnings: rewriteWarnings(msg, out)}
		if out.Changed() {
			result.Output = out
		}
		return result, nil
	}
}

func rewriteWarnings(msg *mhtml.Message, out *mhtml.Output) []string {
	var warnings []string
	for _, part := range out.BrokenDKIM {
		if part.Parent == nil {
			warnings = append(warnings, "the rewrite breaks the message's DKIM signature")
		} else {
			warnings = append(warnings, "the rewrite breaks the DKIM signature of the message in part "+part.Parent.Section())
		}
	}
	if out.Sealed > 0 {
		warnings = append(warnings, "links in signed content were left as they are")
	}
	if msg.CutOff() {
		warnings = append(warnings, string(mhtml.NoClosingBoundary))
	}
	return warnings
}
