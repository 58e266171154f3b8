// Package mailbox runs a function over many messages: loose files, nested
// folders, mbox files, Maildirs, and the stores of Thunderbird and Apple Mail.
//
// [Open] names the input, which yields each [Message]. A [Func] makes a [Result]
// of it, a [Sink] takes the two as an [Outcome], and [Run] drives them on all
// cores. One bad message never stops a run. A caller can supply any of the
// three: its own messages, function or sink.
//
// The sinks that write files never replace an input, except for [Input.InPlace],
// and make no output more readable than its input.
//
// # Limits
//
// A mailbox may be any size. Memory is bounded by Options.MaxInFlight and one
// more message, plus the names in the folders being read.
package mailbox
