// Package mhtml resolves and rewrites the links in HTML mail and MHTML archives
// (RFC 2557).
//
// [Parse] reads a message into a tree of parts that point into the input.
// [Message.Links] lists each reference with its base and the part that it names.
// [Message.Rewrite] asks a [Policy] what should stand in each link's place, and
// returns the message with every other byte as it was. [Message.Edit] changes
// headers, bodies and parts in the same way, and a [Draft] is a new part or message.
// [Fetch] reads a message from an IMAP server, each body when it is needed.
//
// By default the package reads what real mailers and browsers write, and lists
// what it had to forgive in [Message.Defects]. It fetches no URL.
//
// # Limits
//
// [Options] bounds a message's size, nesting, number of parts, headers and
// output. Input past a limit gets a [*LimitError]. Below the limits, time and
// memory are linear in the input, and only parts that can hold links are decoded.
package mhtml
