// Package imapbatch rewrites the messages of a live IMAP account, with no
// message lost, doubled or marked as read, whatever interrupts a run.
//
// [Run] only reports, unless its [Job] says to copy, export, replace or undo. Each
// change is journalled in a state file before it is sent. The server's content
// is the final word: a message that is already where it belongs is recognized
// there, so a run that has lost its state is slower but loses nothing. It can leave a
// message twice only if the state was lost in the middle of an Undo, or of a Replace with other options.
//
// [FetchMessage] is for a mail client. It gives a message that can be shown without downloading its attachments.
//
// # Limits
//
// A job uses up to three connections. It holds a few batches of 4 MiB in memory,
// plus some bytes for each message of the mailbox.
package imapbatch
