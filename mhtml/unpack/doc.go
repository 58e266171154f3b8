// Package unpack turns mail and web archives that are not MIME into MIME, so that
// the other packages need to know no other format.
//
// [ReadFile] and [Parse] do all of it in one call. They accept a plain message,
// Outlook's .msg and winmail.dat, Apple Mail's .emlx, Safari's .webarchive, gzip,
// UTF-16 and CR line ends. They also open the containers within the message.
//
// The two steps can be taken apart. [Convert] gives a file's MIME bytes, and [Open]
// opens the containers in a message that is already parsed.
//
// A damaged container gives what can be read of it, and a defect in
// [mhtml.Message.Defects]. Whatever a container expands to counts against the
// limits in [mhtml.Options].
package unpack
