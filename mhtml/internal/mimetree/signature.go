package mimetree

import (
	"slices"
	"strings"
)

// noteSignatures records the signatures of a message that its changes break.
func (w *writer) noteSignatures(p *Part, fields []fieldChange, bodyChanged bool) {
	if !p.StartsMessage() {
		return
	}
	if p.breaksSignature("DKIM-Signature", fields, bodyChanged) {
		w.output.BrokenDKIM = append(w.output.BrokenDKIM, p)
	}
	if p.breaksSignature("ARC-Message-Signature", fields, bodyChanged) {
		w.output.BrokenARC = append(w.output.BrokenARC, p)
	}
}

// breaksSignature reports whether changes touch what a signature covers: the
// body, and the fields in its h= tag (RFC 6376 section 3.5, RFC 8617 section 4.1.2).
func (p *Part) breaksSignature(name string, fields []fieldChange, bodyChanged bool) bool {
	changes := func(name string) bool {
		return slices.ContainsFunc(fields, func(f fieldChange) bool { return strings.EqualFold(f.name, name) })
	}
	if changes(name) { // The caller has removed or replaced the signature.
		return false
	}
	for _, signature := range p.Header.Values(name) {
		if bodyChanged || slices.ContainsFunc(signedFields(signature), changes) {
			return true
		}
	}
	return false
}

func signedFields(signature string) []string {
	signature = strings.Join(strings.Fields(signature), "")
	for tag := range strings.SplitSeq(signature, ";") {
		if names, ok := strings.CutPrefix(tag, "h="); ok {
			return strings.Split(names, ":")
		}
	}
	return nil
}
