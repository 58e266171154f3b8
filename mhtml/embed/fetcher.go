package embed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/relink/relink/internal/uri"
)

// maxRequests bounds the requests under way to all hosts together.
const maxRequests = 128

// Fetcher fetches for many messages, and asks for each URL once, whatever the
// answer. It is safe for concurrent use. Close it to remove its temporary files.
type Fetcher struct {
	options  Options
	client   *http.Client
	requests *semaphore.Weighted

	lock    sync.Mutex
	answers map[string]*answer
	hosts   map[string]*semaphore.Weighted
	folder  string // made for the first answer
}

// answer is what came of asking for a URL. Its other fields are set once done is closed.
type answer struct {
	done chan struct{}
	err  error

	finalURL  string // after redirects
	mediaType string
	charset   string
	path      string // of the file that holds the content
	size      int64
}

// NewFetcher returns a fetcher that has fetched nothing.
func NewFetcher(opts *Options) *Fetcher {
	options := opts.withDefaults()
	return &Fetcher{
		options:  options,
		client:   newClient(&options),
		requests: semaphore.NewWeighted(maxRequests),
		answers:  map[string]*answer{},
		hosts:    map[string]*semaphore.Weighted{},
	}
}

// Close removes what has been fetched. Results that were returned earlier stay valid.
func (f *Fetcher) Close() error {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.options.Client == nil || f.options.Client.Transport == nil { // The transport is the fetcher's own.
		f.client.CloseIdleConnections()
	}
	folder := f.folder
	f.folder = ""
	clear(f.answers)
	return os.RemoveAll(folder)
}

// get returns the answer for a URL. It fails only when ctx ends.
func (f *Fetcher) get(ctx context.Context, url string) (*answer, error) {
	for {
		a, isFirst := f.claim(url)
		if isFirst {
			f.fill(ctx, url, a)
		}
		select {
		case <-a.done:
		case <-ctx.Done():
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !errors.Is(a.err, errAbandoned) {
			return a, nil
		}
	}
}

// errAbandoned is the answer of a caller whose context ended. Those who waited for it ask again.
var errAbandoned = errors.New("abandoned")

// claim returns a URL's answer, and whether it is the caller's task to fill it.
func (f *Fetcher) claim(url string) (a *answer, isFirst bool) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if a, ok := f.answers[url]; ok {
		return a, false
	}
	a = &answer{done: make(chan struct{})}
	f.answers[url] = a
	return a, true
}

func (f *Fetcher) fill(ctx context.Context, url string, a *answer) {
	defer close(a.done)
	a.err = f.downloadInTurn(ctx, url, a)
	if ctx.Err() != nil {
		a.err = errAbandoned
		f.lock.Lock()
		delete(f.answers, url)
		f.lock.Unlock()
	}
}

// downloadInTurn waits for the host first, so that one slow host cannot take every slot.
func (f *Fetcher) downloadInTurn(ctx context.Context, url string, a *answer) error {
	host := f.slotsOf(uri.Split(url).Host())
	if err := host.Acquire(ctx, 1); err != nil {
		return err
	}
	defer host.Release(1)
	if err := f.requests.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.requests.Release(1)

	ctx, cancel := context.WithTimeout(ctx, f.options.Timeout)
	defer cancel()
	err := f.download(ctx, url, a)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no whole answer within %s", f.options.Timeout)
	}
	return withoutURL(err)
}

// withoutURL unwraps the errors of net/http that repeat the URL, which a [Failure] has.
func withoutURL(err error) error {
	if errors.Is(err, ErrPrivateAddress) {
		return ErrPrivateAddress
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}

func (f *Fetcher) slotsOf(host string) *semaphore.Weighted {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.hosts[host] == nil {
		f.hosts[host] = semaphore.NewWeighted(int64(f.options.MaxPerHost))
	}
	return f.hosts[host]
}

func (f *Fetcher) download(ctx context.Context, url string, a *answer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	if request.URL.User != nil {
		return errPassword
	}
	request.Header.Set("User-Agent", "relink")
	request.Header.Set("Accept", "*/*")
	response, err := f.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // It is only read.
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength > f.options.MaxFile {
		return f.errTooLarge()
	}
	a.finalURL = url
	if response.Request != nil && response.Request != request {
		a.finalURL = response.Request.URL.String()
	}
	mediaType, params, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // What cannot be read counts as none.
	a.mediaType = mediaType
	a.charset = params["charset"]
	return f.save(response.Body, a)
}

func (f *Fetcher) errTooLarge() error {
	return fmt.Errorf("it is larger than %d bytes (raise the limit with --embed-max-file or Options.MaxFile)", f.options.MaxFile)
}

func (f *Fetcher) save(content io.Reader, a *answer) error {
	file, err := f.createFile()
	if err != nil {
		return err
	}
	a.path = file.Name()
	a.size, err = io.Copy(file, io.LimitReader(content, f.options.MaxFile+1))
	err = errors.Join(err, file.Close())
	if err == nil && a.size > f.options.MaxFile {
		err = f.errTooLarge()
	}
	if err != nil {
		_ = os.Remove(a.path) // Close removes what stays.
	}
	return err
}

func (f *Fetcher) createFile() (*os.File, error) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.folder == "" {
		folder, err := os.MkdirTemp("", "relink-embed-")
		if err != nil {
			return nil, err
		}
		f.folder = folder
	}
	return os.CreateTemp(f.folder, "")
}
