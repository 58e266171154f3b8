package embed

import (
	"cmp"
	"net/http"
	"time"
)

// The defaults of the limits in [Options].
const (
	DefaultTimeout    = 30 * time.Second
	DefaultMaxFile    = 10 << 20
	DefaultMaxTotal   = 32 << 20
	DefaultMaxCount   = 500
	DefaultMaxPerHost = 32
)

// Options adjusts a [Fetcher]. A nil *Options, and each zero field, means the default.
type Options struct {
	// Client makes the requests, without its cookie jar. If it has a Transport,
	// that alone decides which addresses may be dialled.
	Client *http.Client
	// AllowPrivate lets the default transport dial loopback, private and link-local addresses.
	AllowPrivate bool

	Timeout    time.Duration // for one URL, with its redirects
	MaxFile    int64         // bytes of one answer
	MaxTotal   int64         // bytes added to one message, before they are encoded
	MaxCount   int           // URLs of one message
	MaxPerHost int           // requests under way to one host
}

func (o *Options) withDefaults() Options {
	var out Options
	if o != nil {
		out = *o
	}
	out.Timeout = cmp.Or(out.Timeout, DefaultTimeout)
	out.MaxFile = cmp.Or(out.MaxFile, DefaultMaxFile)
	out.MaxTotal = cmp.Or(out.MaxTotal, DefaultMaxTotal)
	out.MaxCount = cmp.Or(out.MaxCount, DefaultMaxCount)
	out.MaxPerHost = cmp.Or(out.MaxPerHost, DefaultMaxPerHost)
	return out
}
