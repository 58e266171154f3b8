// Package mailbox runs a function over many messages: loose files, nested
// folders, mbox files and Maildirs.
//
// [Open] names the input, a [Func] does the work, a [Sink] takes the results, and
// [Run] drives them on all cores. One bad message never stops a run.
//
// # Limits
//
// A mailbox may be any size. Memory is bounded by Options.MaxInFlight, or by one
// message where that is larger, plus the names in one folder.
package mailbox
