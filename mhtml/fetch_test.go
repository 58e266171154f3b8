package mhtml_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

// fakeServer answers for a parsed message as RFC 9051 section 6.4.5 says.
type fakeServer struct {
	sections map[string][]byte
	sent     int
	err      error
}

func newFakeServer(m *mhtml.Message) (*fakeServer, *mhtml.BodyStructure) {
	s := &fakeServer{sections: map[string][]byte{}}
	return s, s.describe(m.Top(), "HEADER", "TEXT")
}

func (s *fakeServer) describe(p *mhtml.Part, headerSection, bodySection string) *mhtml.BodyStructure {
	s.sections[headerSection] = p.Raw()[:len(p.Raw())-len(p.RawBody())]
	s.sections[bodySection] = p.RawBody()
	structure := &mhtml.BodyStructure{Multipart: !p.IsLeaf() && !p.IsMessage(), Size: p.RawSize()}
	for _, child := range p.Children {
		if p.IsMessage() {
			structure.Parts = append(structure.Parts, s.describe(child, p.Section()+".HEADER", p.Section()+".TEXT"))
		} else {
			structure.Parts = append(structure.Parts, s.describe(child, child.Section()+".MIME", child.Section()))
		}
	}
	return structure
}

func (s *fakeServer) fetch(requests []mhtml.SectionRequest) ([][]byte, error) {
	var answers [][]byte
	for _, request := range requests {
		answer, ok := s.sections[request.Section]
		if !ok {
			return nil, errors.New("no such section: " + request.Section)
		}
		if request.Length > 0 {
			answer = answer[:min(len(answer), request.Length)]
		}
		s.sent += len(answer)
		answers = append(answers, answer)
	}
	return answers, s.err
}

func fetched(t Fataler, whole *mhtml.Message) (*mhtml.Message, *fakeServer) {
	server, structure := newFakeServer(whole)
	m, err := mhtml.Fetch(structure, server.fetch, nil)
	Must(t, err)
	return m, server
}

func TestFetchedMessageReadsLikeTheWholeOne(t *testing.T) {
	check := func(t Fataler, data []byte) {
		whole := parse(t, data, nil)
		m, _ := fetched(t, whole)
		if outline(m.Top()) != outline(whole.Top()) || targets(t, m) != targets(t, whole) || !slices.Equal(contents(m), contents(whole)) {
			t.Fatalf("got %s with links to %s from\n%s", outline(m.Top()), targets(t, m), data)
		}
		Must(t, m.Err())
	}
	for _, path := range Glob(t, SamplePath("cases/*.eml")) {
		check(t, Read(t, path))
	}
	rapid.Check(t, func(t *rapid.T) { check(t, []byte(drawEditable(t, 4))) })
}

func TestPartsThatTheServerMissedAreFound(t *testing.T) {
	whole := parse(t, "\ufeff"+Multipart("related", At("", "text/html", "<img src=a.png>"), Image("a.png", 1)), nil)
	top := whole.Top()
	server := &fakeServer{sections: map[string][]byte{
		"HEADER": append([]byte("\ufeff"), top.Raw()[:len(top.Raw())-len(top.RawBody())]...),
		"TEXT":   top.RawBody(),
	}}
	m, err := mhtml.Fetch(&mhtml.BodyStructure{Size: top.RawSize()}, server.fetch, nil)
	Must(t, err)
	if got := targets(t, m); got != "2:exact" {
		t.Errorf("got %s with links to %s", outline(m.Top()), got)
	}
}

func mailWithAttachment() string {
	attachment := Base64("application/pdf", make([]byte, 300_000), "Content-Disposition: attachment")
	return Multipart("mixed", Multipart("related", At("", "text/html", "<img src=a.png>"), Image("a.png", 100)), attachment)
}

func TestLinksFetchNoPictureOrAttachment(t *testing.T) {
	m, server := fetched(t, parse(t, mailWithAttachment(), nil))
	got := targets(t, m)
	defects := m.Defects()
	size := m.Part("2").Size()
	if got != "1.2:exact" || len(defects) > 0 || size < 299_990 || size > 300_010 || server.sent > 3000 {
		t.Errorf("got %s, %d defects and a size of %d for %d bytes", got, len(defects), size, server.sent)
	}
	if _, err := m.Rewrite(mhtml.ToCID); !errors.Is(err, mhtml.ErrReadOnly) {
		t.Errorf("a rewrite gives %v", err)
	}
}

func TestFailedFetchIsAnError(t *testing.T) {
	errGone := errors.New("connection lost")
	m, server := fetched(t, parse(t, mailWithAttachment(), nil))
	server.err = errGone
	_, linksErr := m.Links()
	_, openErr := m.Part("2").Open()
	_, textErr := m.Part("1.1").Text()
	for _, err := range []error{linksErr, openErr, textErr, m.Err()} {
		if !errors.Is(err, errGone) {
			t.Errorf("got %v", err)
		}
	}

	m, server = fetched(t, parse(t, mailWithAttachment(), nil))
	server.sections["2"] = nil // as for a message that was expunged meanwhile
	if _, err := m.Part("2").Content(); err == nil || !strings.Contains(err.Error(), "no content") {
		t.Errorf("got %v", err)
	}
}

func TestStructureIsHeldToTheLimits(t *testing.T) {
	server, structure := newFakeServer(parse(t, mailWithAttachment(), nil))
	for limit, opts := range map[mhtml.Limit]*mhtml.Options{
		mhtml.SizeLimit: {MaxSize: 420_000}, mhtml.DepthLimit: {MaxDepth: 1}, mhtml.PartsLimit: {MaxParts: 3},
	} {
		_, err := mhtml.Fetch(structure, server.fetch, opts)
		if past, ok := errors.AsType[*mhtml.LimitError](err); !ok || past.Limit != limit || server.sent > 0 {
			t.Errorf("%+v: got %v after %d bytes", opts, err, server.sent)
		}
	}
}
