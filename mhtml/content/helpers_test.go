package content_test

import (
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

const mailHeader = "From: ann@example.org\r\nTo: bob@example.org\r\n"

func parse(tb Fataler, message string) *mhtml.Message {
	tb.Helper()
	m, err := mhtml.Parse([]byte(message), nil)
	Must(tb, err)
	return m
}

func html(body string, headers ...string) string {
	return Part("text/html; charset=utf-8", body, headers...)
}

func plain(body string, headers ...string) string {
	return Part("text/plain; charset=utf-8", body, headers...)
}

func proseOf(tb Fataler, message string) *content.Prose {
	tb.Helper()
	prose, err := content.Of(parse(tb, message)).Prose(nil)
	Must(tb, err)
	return prose
}

func exportOf(tb Fataler, message string, format content.Format, opts *content.ExportOptions) string {
	tb.Helper()
	export, err := content.Of(parse(tb, message)).Export(format, opts)
	Must(tb, err)
	return string(export.Text)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s\n\ngot  %[1]q\nwant %[2]q", got, want)
	}
}

// words returns text with single spaces between its words.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }
