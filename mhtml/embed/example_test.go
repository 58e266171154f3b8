package embed_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/embed"
)

func ExampleFetcher_Embed() {
	site := httptest.NewServer(http.FileServer(http.Dir("../../testdata/site")))
	defer site.Close()
	msg, err := mhtml.Parse([]byte("Content-Type: text/html\n\n<img src="+site.URL+"/images/chart.png>"), nil)
	if err != nil {
		panic(err)
	}

	fetcher := embed.NewFetcher(&embed.Options{AllowPrivate: true}) // This site is on the same machine.
	defer fetcher.Close()                                           //nolint:errcheck // It only removes temporary files.
	result, err := fetcher.Embed(context.Background(), msg)
	if err != nil {
		panic(err)
	}
	whole, err := mhtml.Parse(result.Bytes(), nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(whole.Top().MediaType, whole.Part("2").MediaType, len(result.Failures))
	// Output: multipart/related image/png 0
}

func ExampleDetach() {
	data, err := os.ReadFile("../../testdata/message.eml")
	if err != nil {
		log.Fatal(err)
	}
	msg, err := mhtml.Parse(data, nil)
	if err != nil {
		log.Fatal(err)
	}
	// embed.FolderStore("store", "https://files.example/", 0o600) is a store that writes files.
	store := func(name string, _ []byte) (string, error) {
		fmt.Println("storing a", path.Ext(name))
		return "https://files.example/" + name, nil
	}
	result, err := embed.Detach(context.Background(), msg, store)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Rewritten, "links lead to the store")
	// Output:
	// storing a .png
	// storing a .png
	// 2 links lead to the store
}
