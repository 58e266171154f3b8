package render_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/render"
)

func request(t testing.TB, h http.Handler, method, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	h.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), method, path, nil))
	return response
}

func TestHandlerHeaders(t *testing.T) {
	h := render.Handler(parse(t, Multipart("related", html("<img src=cid:a>"), png("Content-ID: <a>"), Part("image/svg+xml", "<svg/>", "Content-ID: <s>"),
		Part("text/javascript; name*=utf-8''%C3%A9%0D%0AX:1.js", "x", "Content-ID: <j>"))), nil)
	const partPolicy = "default-src 'none'; sandbox"
	for path, want := range map[string][3]string{
		"/": {"text/html; charset=utf-8", "", "default-src 'none'; img-src data: 'self'; font-src data: 'self'; media-src data: 'self'; style-src 'unsafe-inline'; " +
			"base-uri 'none'; form-action 'none'; sandbox allow-same-origin allow-popups allow-popups-to-escape-sandbox allow-downloads"},
		"/parts/1": {"application/octet-stream", "attachment; filename=part-1.html", partPolicy},
		"/parts/2": {"image/png", "inline; filename=part-2.png", partPolicy},
		"/parts/3": {"image/svg+xml", "attachment; filename=part-3.svg", partPolicy},
		"/parts/4": {"application/octet-stream", "attachment; filename*=utf-8''%C3%A9X%3A1.js", partPolicy},
	} {
		got := request(t, h, http.MethodGet, path).Header()
		got.Del("Accept-Ranges")
		got.Del("Content-Length")
		expected := http.Header{
			"Content-Type": {want[0]}, "Content-Disposition": {want[1]}, "Content-Security-Policy": {want[2]},
			"X-Content-Type-Options": {"nosniff"}, "Referrer-Policy": {"no-referrer"}, "Cache-Control": {"private, no-cache"},
		}
		if want[1] == "" {
			expected.Del("Content-Disposition")
		}
		if !reflect.DeepEqual(got, expected) {
			t.Errorf("%s\n got %v\nwant %v", path, got, expected)
		}
	}
	missing, post := request(t, h, http.MethodGet, "/parts/5").Code, request(t, h, http.MethodPost, "/").Code
	if missing != 404 || post != 405 {
		t.Errorf("got statuses %d and %d", missing, post)
	}
}

func TestPageHandlerServesThatPage(t *testing.T) {
	page := rendered(t, Multipart("related", html("<img src=cid:a>"), png("Content-ID: <a>")), byPath)
	for path, want := range map[string][]byte{"/": page.Bytes(), "/parts/2": PNG(2, 2)} {
		got := request(t, page.Handler(), http.MethodGet, path).Body.Bytes()
		if !bytes.Equal(got, want) {
			t.Errorf("%s: got %q", path, got)
		}
	}
}

func TestRangesDoNotDecodeThePart(t *testing.T) {
	const size = 20 << 20
	video := bytes.Repeat([]byte("0123456789"), size/10)
	h := render.Handler(parse(t, Multipart("mixed", html("a"), Base64("video/mp4", video))), nil)
	cost := Allocated(func() {
		for i := range 32 {
			start := i*size/32 + i
			ranged := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/parts/2", nil)
			ranged.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", start, start+999))
			response := httptest.NewRecorder()
			h.ServeHTTP(response, ranged)
			if !bytes.Equal(response.Body.Bytes(), video[start:start+1000]) {
				t.Fatalf("from %d: got %.20q", start, response.Body)
			}
		}
	})
	if cost > size/2 {
		t.Errorf("%d bytes allocated", cost)
	}
}

// server holds a message with a page, its picture and an attachment, and counts the bytes fetched of each section.
type server struct {
	fetched map[string]int
	broken  string // the section that cannot be fetched
}

var errConnection = errors.New("connection lost")

func (s *server) message(t *testing.T) *mhtml.Message {
	t.Helper()
	sections := map[string]string{
		"HEADER": "Content-Type: multipart/mixed; boundary=b\r\n\r\n",
		"1.MIME": "Content-Type: text/html\r\n\r\n",
		"2.MIME": "Content-Type: image/png\r\nContent-ID: <a>\r\n\r\n",
		"3.MIME": "Content-Type: application/pdf\r\n\r\n",
		"1":      "<img src=cid:a>",
		"2":      string(PNG(200, 200)),
		"3":      "%PDF-" + strings.Repeat("x", 100_000),
	}
	structure := &mhtml.BodyStructure{Multipart: true}
	for _, section := range []string{"1", "2", "3"} {
		structure.Parts = append(structure.Parts, &mhtml.BodyStructure{Size: int64(len(sections[section]))})
	}
	s.fetched = map[string]int{}
	m, err := mhtml.Fetch(structure, func(requests []mhtml.SectionRequest) ([][]byte, error) {
		var answers [][]byte
		for _, r := range requests {
			answer := sections[r.Section]
			if r.Length > 0 {
				answer = answer[:min(r.Length, len(answer))]
			} else if r.Section == s.broken {
				return nil, errConnection
			}
			s.fetched[r.Section] += len(answer)
			answers = append(answers, []byte(answer))
		}
		return answers, nil
	}, nil)
	Must(t, err)
	return m
}

func TestOnlyWhatIsNeededIsFetched(t *testing.T) {
	const head = 4096
	var s server
	h := render.Handler(s.message(t), nil)
	page := request(t, h, http.MethodGet, "/").Body.String()
	if !strings.Contains(page, `src="parts/2"`) || s.fetched["2"] > head || s.fetched["3"] > head {
		t.Errorf("fetched %v for %s", s.fetched, page)
	}
	picture := request(t, h, http.MethodGet, "/parts/2").Body.Bytes()
	if !bytes.Equal(picture, PNG(200, 200)) || s.fetched["3"] > head {
		t.Errorf("fetched %v for a picture of %d bytes", s.fetched, len(picture))
	}
	_, err := render.HTML(s.message(t), nil)
	if err != nil || s.fetched["2"] <= head || s.fetched["3"] > head {
		t.Errorf("fetched %v for a page with its picture (%v)", s.fetched, err)
	}
}

func TestFailedFetchIsAnError(t *testing.T) {
	s := server{broken: "2"}
	_, err := render.HTML(s.message(t), nil)
	if !errors.Is(err, errConnection) {
		t.Errorf("got %v", err)
	}
	status := request(t, render.Handler(s.message(t), nil), http.MethodGet, "/parts/2").Code
	if status != http.StatusBadGateway {
		t.Errorf("got status %d", status)
	}
}

func BenchmarkHandler(b *testing.B) {
	message := Newsletter(100_000, 1)
	b.SetBytes(int64(len(message)))
	for b.Loop() {
		h := render.Handler(parse(b, message), nil)
		request(b, h, http.MethodGet, "/")
		request(b, h, http.MethodGet, "/parts/2")
	}
}
