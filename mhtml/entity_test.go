package mhtml_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-message"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func TestEntityRepairsWhatGoMessageRefuses(t *testing.T) {
	for _, path := range Glob(t, SamplePath("damaged/*.eml")) {
		m := parse(t, Read(t, path), nil)
		e, err := m.Top().Entity()
		Must(t, err)
		var written bytes.Buffer
		Must(t, e.WriteTo(&written))
		back := parse(t, written.Bytes(), nil)
		if got, want := targets(t, back), targets(t, m); got != want {
			t.Errorf("%s: links name %s, and before %s", path, got, want)
		}
		if got, want := contents(back), contents(m); !slices.Equal(got, want) {
			t.Errorf("%s: the parts hold %q, and before %q", path, got, want)
		}
	}
}

func TestEntityRoundTrip(t *testing.T) {
	for _, path := range Glob(t, SamplePath("cases/*.eml")) {
		m := parse(t, Read(t, path), nil)
		e, err := m.Top().Entity()
		if !message.IsUnknownCharset(err) {
			Must(t, err)
		}
		back, err := mhtml.FromEntity(e, nil)
		Must(t, err)
		if targets(t, back) != targets(t, m) || len(back.Parts()) != len(m.Parts()) {
			t.Errorf("%s: links name %s, and before %s", path, targets(t, back), targets(t, m))
		}
		for i, p := range leaves(m) {
			if got := leaves(back)[i].Body(); !bytes.Equal(got, p.Body()) {
				t.Errorf("%s: %q became %q", path, p.Body(), got)
			}
		}
	}
}

func TestFromEntityWithMalformedType(t *testing.T) {
	e, err := message.Read(strings.NewReader(Part("text/html; type=a/b", "<a href=x>", "Content-Base: http://h/")))
	Must(t, err)
	m, err := mhtml.FromEntity(e, nil)
	if Must(t, err); links(t, m)[0].URL != "http://h/x" {
		t.Errorf("got %s", m.Top().Raw())
	}
}
