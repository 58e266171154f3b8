package imapbatch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/relink/relink/mhtml"
)

// sectionsPerCommand keeps a command's line short, however many parts a message has.
const sectionsPerCommand = 100

// maxPrefetch bounds the bytes of text that are fetched before they are read.
const maxPrefetch = 256 << 10

// ErrNoMessage says that a mailbox has no message with some UID, or has it no longer.
var ErrNoMessage = errors.New("the mailbox has no such message")

// FetchMessage returns a message of the client's selected mailbox without downloading it. It fetches the
// structure, the headers and up to 256 KiB of text now, and each other body when that is first read.
// Nothing is marked as read.
//
// The mailbox must be selected whenever the message is used. Otherwise, and after any
// other failed fetch, whatever needed the fetch returns an error: see [mhtml.Fetch].
func FetchMessage(client *imapclient.Client, uid imap.UID, opts *mhtml.Options) (*mhtml.Message, error) {
	if uid == 0 { // go-imap would ask for the last message.
		return nil, ErrNoMessage
	}
	remote := &remoteMessage{client: client, uid: uid}
	options := &imap.FetchOptions{RFC822Size: true, BodyStructure: &imap.FetchItemBodyStructure{Extended: true}}
	answer, err := remote.fetch(options, func(answer *imapclient.FetchMessageBuffer) bool { return answer.BodyStructure != nil })
	if err != nil {
		return nil, fmt.Errorf("fetch the structure of message %d: %w", uid, err)
	}
	remote.mailbox = selectedName(client)
	converter := structureConverter{messageSize: answer.RFC822Size, room: maxPrefetch}
	return mhtml.Fetch(converter.convert(answer.BodyStructure), remote.fetchSections, opts)
}

func selectedName(client *imapclient.Client) string {
	if selected := client.Mailbox(); selected != nil {
		return selected.Name
	}
	return ""
}

// structureConverter turns go-imap's structure into package mhtml's, and picks the bodies to prefetch.
type structureConverter struct {
	messageSize int64
	room        int64 // what is left of maxPrefetch
}

func (c *structureConverter) convert(structure imap.BodyStructure) *mhtml.BodyStructure {
	converted := &mhtml.BodyStructure{}
	switch structure := structure.(type) {
	case *imap.BodyStructureMultiPart:
		converted.Multipart = true
		if isMadeUp(structure.Children) {
			converted.Size = c.messageSize // A server gives a multipart no size, and this bounds it.
			break
		}
		for _, child := range structure.Children {
			converted.Parts = append(converted.Parts, c.convert(child))
		}
	case *imap.BodyStructureSinglePart:
		converted.Size = int64(structure.Size)
		if structure.MessageRFC822 != nil {
			converted.Parts = append(converted.Parts, c.convert(structure.MessageRFC822.BodyStructure))
		}
		if isShownText(structure) && converted.Size > 0 && converted.Size <= c.room {
			converted.Prefetch = true
			c.room -= converted.Size
		}
	}
	return converted
}

// isShownText reports whether a part is text that a page is likely to need.
func isShownText(part *imap.BodyStructureSinglePart) bool {
	disposition := part.Disposition()
	isAttachment := disposition != nil && strings.EqualFold(disposition.Value, "attachment")
	return strings.EqualFold(part.Type, "text") && !isAttachment && part.Filename() == ""
}

// isMadeUp knows the one empty part that a server gives a multipart in which it has found none.
func isMadeUp(parts []imap.BodyStructure) bool {
	if len(parts) != 1 {
		return false
	}
	part, ok := parts[0].(*imap.BodyStructureSinglePart)
	return ok && part.Size == 0
}

// remoteMessage is a message on a server.
type remoteMessage struct {
	client  *imapclient.Client
	mailbox string
	uid     imap.UID
}

// fetchSections is a [mhtml.FetchFunc].
func (m *remoteMessage) fetchSections(requests []mhtml.SectionRequest) ([][]byte, error) {
	var contents [][]byte
	for group := range slices.Chunk(requests, sectionsPerCommand) {
		options := &imap.FetchOptions{}
		for _, request := range group {
			options.BodySection = append(options.BodySection, convertRequest(request))
		}
		answer, err := m.fetch(options, func(answer *imapclient.FetchMessageBuffer) bool { return len(answer.BodySection) >= len(group) })
		if err != nil {
			return nil, err
		}
		if selectedName(m.client) != m.mailbox { // There the UID means another message.
			return nil, fmt.Errorf("%s is no longer the selected mailbox", m.mailbox)
		}
		for i, section := range options.BodySection {
			content := answer.FindBodySection(section)
			if content == nil {
				return nil, fmt.Errorf("the server did not send section %s", group[i].Section)
			}
			contents = append(contents, content)
		}
	}
	return contents, nil
}

func convertRequest(request mhtml.SectionRequest) *imap.FetchItemBodySection {
	section := &imap.FetchItemBodySection{Peek: true}
	for level := range strings.SplitSeq(request.Section, ".") {
		number, err := strconv.Atoi(level)
		if err != nil {
			section.Specifier = imap.PartSpecifier(level)
		} else {
			section.Part = append(section.Part, number)
		}
	}
	if request.Length > 0 {
		section.Partial = &imap.SectionPartial{Size: int64(request.Length)}
	}
	return section
}

// fetch asks again by sequence number if the answer is not complete. go-imap
// discards one whose UID follows a body, as Exchange sends it, and one that follows news of the message's flags.
func (m *remoteMessage) fetch(
	options *imap.FetchOptions, isComplete func(*imapclient.FetchMessageBuffer) bool,
) (*imapclient.FetchMessageBuffer, error) {
	options.UID = true
	answer, err := m.fetchBy(imap.UIDSetNum(m.uid), options)
	if err == nil && isComplete(answer) {
		return answer, nil
	}
	if err != nil && !errors.Is(err, ErrNoMessage) {
		return nil, err
	}
	position, err := m.fetchBy(imap.UIDSetNum(m.uid), &imap.FetchOptions{UID: true})
	if err != nil {
		return nil, err
	}
	answer, err = m.fetchBy(imap.SeqSetNum(position.SeqNum), options)
	if err == nil && !isComplete(answer) {
		return nil, errors.New("the server's answer is incomplete")
	}
	return answer, err
}

func (m *remoteMessage) fetchBy(number imap.NumSet, options *imap.FetchOptions) (*imapclient.FetchMessageBuffer, error) {
	answers, err := m.client.Fetch(number, options).Collect()
	if err != nil {
		return nil, err
	}
	if len(answers) == 0 || answers[0].UID != m.uid {
		return nil, ErrNoMessage
	}
	return answers[0], nil
}
