package mailbox

import (
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
)

// Rewrite returns the [Func] that rewrites each message by a policy. A file in
// another format gives MIME. Containers within a message keep their bytes.
func Rewrite(policy mhtml.Policy, opts *mhtml.Options) Func {
	return RewriteWith(opts, func(_ *Message, msg *mhtml.Message) (Result, error) {
		out, err := msg.Rewrite(policy)
		if err != nil {
			return Result{}, err
		}
		return ResultOf(out), nil
	})
}

// RewriteWith is [Rewrite] with any change. The function gets each message parsed as
// it is stored, so that an output can take its place: with its containers closed,
// and with an mbox's quoting.
func RewriteWith(opts *mhtml.Options, change func(*Message, *mhtml.Message) (Result, error)) Func {
	return func(m *Message) (Result, error) {
		source, err := m.toRewrite(opts)
		if err != nil {
			return Result{}, err
		}
		msg, err := mhtml.Parse(source.Data, opts)
		if err != nil {
			return Result{}, err
		}
		m.lendScratch(msg)
		result, err := change(m, msg)
		if err != nil {
			return Result{}, err
		}
		if result.Output == nil && source.Format != unpack.MIME {
			result.Output = msg
		}
		if unpack.HoldsLinks(msg) {
			result.Warnings = append(result.Warnings, "links inside a container such as winmail.dat were left as they are")
		}
		if msg.CutOff() {
			result.Warnings = append(result.Warnings, string(mhtml.NoClosingBoundary))
		}
		return result, nil
	}
}

// toRewrite returns the MIME in which links are changed.
func (m *Message) toRewrite(opts *mhtml.Options) (unpack.File, error) {
	if m.inUTF16Mbox() {
		data, err := unpack.RelabelAsUTF8(m.Data, opts)
		return unpack.File{Format: unpack.UTF16, Data: data}, err
	}
	if m.file == nil || m.file.keepsFormat() || m.file.isMbox {
		return unpack.File{Data: m.Data}, nil
	}
	converted, err := m.toMIME(opts)
	if err != nil {
		return unpack.File{}, err
	}
	return *converted, nil
}

// ResultOf returns the result for a rewritten or edited message, with a warning
// for each signature that was broken or that kept links from changing.
func ResultOf(out *mhtml.Output) Result {
	result := Result{Rewritten: out.Rewritten, Dangling: out.Dangling}
	if out.Changed() {
		result.Output = out
	}
	for _, top := range out.BrokenDKIM {
		result.Warnings = append(result.Warnings, brokenSignature("DKIM", top))
	}
	for _, top := range out.BrokenARC {
		result.Warnings = append(result.Warnings, brokenSignature("ARC", top))
	}
	if out.Sealed > 0 {
		result.Warnings = append(result.Warnings, "links in signed content were left as they are")
	}
	return result
}

func brokenSignature(kind string, top *mhtml.Part) string {
	if top.Parent == nil {
		return "the rewrite breaks the message's " + kind + " signature"
	}
	return "the rewrite breaks a forwarded message's " + kind + " signature: part " + top.Parent.Section()
}
