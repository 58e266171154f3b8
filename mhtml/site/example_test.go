package site_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml/mailbox"
	"github.com/relink/relink/mhtml/site"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func ExampleWriter() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(folder) //nolint:errcheck // It is only an example's.

	in := mailbox.Open([]string{"../../testdata/archive.mbox"}, nil)
	writer, err := site.NewWriter(in, filepath.Join(folder, "mail"), &site.Options{Title: "Archive"})
	check(err)
	defer writer.Discard()
	summary, err := mailbox.Run(ctx, in.Messages(), writer.Work, writer, nil)
	check(err)
	_, err = writer.Commit(ctx, summary.Failed == 0)
	check(err)

	pages, err := filepath.Glob(filepath.Join(folder, "mail", "*.html"))
	check(err)
	for _, page := range pages {
		fmt.Println(filepath.Base(page))
	}
	// Output:
	// index.html
	// search.html
	// threads.html
}

func ExampleServer() {
	ctx := context.Background()
	in := mailbox.Open([]string{"../../testdata/message.eml"}, nil)
	server := site.NewServer(&site.Options{Hosts: []string{"mail.example.org"}})
	defer server.Discard()
	_, err := mailbox.Run(ctx, in.Messages(), server.Work, server, nil)
	check(err)
	handler, err := server.Handler()
	check(err)

	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, "http://mail.example.org/index.html", nil))
	fmt.Println(response.Code, strings.Contains(response.Body.String(), "Field Notes for January"))
	// Output: 200 true
}
