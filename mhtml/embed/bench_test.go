package embed_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/embed"
)

// BenchmarkSlowServer embeds 20 different pictures in each message, from one server that waits 50 ms.
func BenchmarkSlowServer(b *testing.B) {
	picture := PNG(50, 50)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(50 * time.Millisecond)
		_, _ = w.Write(picture)
	}))
	defer site.Close()
	// One at a time, 1,000 messages would take 17 minutes. The rate is the same for 10.
	b.Run("one at a time", func(b *testing.B) { benchmarkEmbed(b, site.URL, 10, embed.Options{MaxPerHost: 1}) })
	b.Run("defaults", func(b *testing.B) { benchmarkEmbed(b, site.URL, 1000, embed.Options{}) })
}

func benchmarkEmbed(b *testing.B, url string, messages int, opts embed.Options) {
	const perMessage, jobs = 20, 8
	for b.Loop() {
		f := newFetcher(b, opts)
		var group errgroup.Group
		group.SetLimit(jobs)
		for n := range messages {
			m := parse(b, pictures(url, n, perMessage))
			group.Go(func() error {
				result, err := f.Embed(b.Context(), m)
				if err != nil {
					return err
				}
				if len(result.Failures) > 0 {
					return result.Failures[0].Err
				}
				_, err = result.WriteTo(io.Discard)
				return err
			})
		}
		Must(b, group.Wait())
	}
	b.ReportMetric(float64(b.N*messages*perMessage)/b.Elapsed().Seconds(), "pictures/s")
}
