package render_test

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	. "github.com/relink/relink/internal/testenv"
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
	if missing, post := request(t, h, http.MethodGet, "/parts/5").Code, request(t, h, http.MethodPost, "/").Code; missing != 404 || post != 405 {
		t.Errorf("got statuses %d and %d", missing, post)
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
