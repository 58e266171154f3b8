package embed

import (
	"errors"
	"net"
	"net/http"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// ErrPrivateAddress is wrapped by the failure for a server that is not on the public internet.
var ErrPrivateAddress = errors.New("its address is private (allow that with --embed-private or Options.AllowPrivate)")

var errPassword = errors.New("the URL holds a user name or password")

const maxRedirects = 10

// newClient returns a copy of the caller's client that says nothing about the reader.
func newClient(opts *Options) *http.Client {
	var client http.Client
	if opts.Client != nil {
		client = *opts.Client
	}
	client.Jar = nil
	if client.Transport == nil {
		client.Transport = newTransport(opts)
	}
	callersCheck := client.CheckRedirect
	client.CheckRedirect = func(request *http.Request, earlier []*http.Request) error {
		request.Header.Del("Referer") // net/http sets it for a redirect.
		switch {
		case request.URL.User != nil:
			return errPassword
		case len(earlier) > maxRedirects:
			return errors.New("too many redirects")
		case callersCheck != nil:
			return callersCheck(request, earlier)
		}
		return nil
	}
	return &client
}

// newTransport uses no proxy, since the address that is dialled would then be the proxy's.
func newTransport(opts *Options) *http.Transport {
	var dialer net.Dialer
	if !opts.AllowPrivate {
		dialer.Control = refusePrivate
	}
	return &http.Transport{
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		MaxConnsPerHost:        opts.MaxPerHost, // It also holds for a host that redirects lead to.
		MaxIdleConnsPerHost:    opts.MaxPerHost,
		MaxIdleConns:           maxRequests,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}
}

// refusePrivate runs before each connection, on the address that the name resolved to.
func refusePrivate(network, address string, conn syscall.RawConn) error {
	if ssrf.New(ssrf.WithAnyPort()).Safe(network, address, conn) != nil {
		return ErrPrivateAddress
	}
	return nil
}
