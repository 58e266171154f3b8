// Package rewrite finds the references in HTML, XML and CSS, resolves them, and
// replaces them while every other byte stays as it is. It knows nothing of MIME.
//
// [HTML] and [CSS] rewrite a document in one call. [Scan] lists a document's
// references with their offsets, for callers that make their own edits.
//
// URLs that are written out in text are found only on request: by [FindURLs], by
// Options.TextLinks, and in the syntaxes for plain text and calendars.
//
// Markup is what a browser's HTML5 parser finds with scripting off, and it is
// never repaired. URLs are resolved by RFC 3986 on bytes: nothing is escaped or
// unescaped on the way. A new value is escaped for its place, so it cannot leave
// its attribute, list or string, and is written in the document's own charset.
//
// # Limits
//
// Time and memory are linear in the input, at any depth of open elements.
// [Options] bounds the nesting of srcdoc and the size of the resolved URLs.
package rewrite
