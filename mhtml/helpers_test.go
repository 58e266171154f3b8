package mhtml_test

import (
	"bytes"
	"strings"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func parse[Text string | []byte](t Fataler, data Text, opts *mhtml.Options) *mhtml.Message {
	t.Helper()
	m, err := mhtml.Parse([]byte(data), opts)
	Must(t, err)
	return m
}

func links(t Fataler, m *mhtml.Message) []*mhtml.Link {
	t.Helper()
	all, err := m.Links()
	Must(t, err)
	return all
}

func rewritten[Text string | []byte](t Fataler, data Text, policy mhtml.Policy) []byte {
	t.Helper()
	out, err := parse(t, data, nil).Rewrite(policy)
	Must(t, err)
	return out.Bytes()
}

func leaves(m *mhtml.Message) (all []*mhtml.Part) {
	for _, p := range m.Parts() {
		if p.IsLeaf() {
			all = append(all, p)
		}
	}
	return all
}

// targets lists what each link names, as "section:tier", or "-".
func targets(t Fataler, m *mhtml.Message) string {
	var all []string
	for _, l := range links(t, m) {
		if l.Target == nil {
			all = append(all, "-")
		} else {
			all = append(all, l.Target.Section()+":"+l.Match.String())
		}
	}
	return strings.Join(all, " ")
}

func values(t Fataler, data []byte) string {
	var all []string
	for _, l := range links(t, parse(t, data, nil)) {
		all = append(all, l.Value)
	}
	return strings.Join(all, " ")
}

func withLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }

func withCRLF(data []byte) []byte {
	return bytes.ReplaceAll(withLF(data), []byte("\n"), []byte("\r\n"))
}

// contents lists the content of each leaf, with LF line ends.
func contents(m *mhtml.Message) (all []string) {
	for _, p := range leaves(m) {
		all = append(all, string(withLF(p.Body())))
	}
	return all
}

// outline spells a part's tree, as in "mixed(text/plain related(text/html image/gif))".
func outline(p *mhtml.Part) string {
	if p.IsLeaf() {
		return p.MediaType
	}
	var children []string
	for _, child := range p.Children {
		children = append(children, outline(child))
	}
	_, subtype, _ := strings.Cut(p.MediaType, "/")
	return subtype + "(" + strings.Join(children, " ") + ")"
}
