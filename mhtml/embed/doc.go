// Package embed makes a message independent of the servers that it loads from,
// and does the reverse. It is the only package of this module that fetches a URL
// which it finds in a message.
//
// [Fetcher.Embed] adds the remote pictures, style sheets and fonts of a message's
// pages as parts (RFC 2557). [Detach] moves such parts out to a file store.
//
// # What a server can see
//
// A sender whose server is asked learns that the message is being processed, and
// from which address. No hyperlink and no tracking pixel is fetched, and no cookie,
// referrer or password is sent. Loopback, private and link-local addresses are
// refused, unless [Options] allows them.
//
// # Limits
//
// [Options] bounds the time, size and number of requests. What has been fetched
// waits in temporary files, so memory does not grow with the length of a run.
package embed
