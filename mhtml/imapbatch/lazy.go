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

// ErrNoMessage says that a mailbox has no message with some UID, or has it no longer.
var ErrNoMessage = errors.New("the mailbox has no such message")

// FetchMessage returns a message of the client's selected mailbox without downloading it. It fetches the
// structure and the headers now, and each body when that is first read. Nothing is marked as read.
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
	return mhtml.Fetch(convertStructure(answer.BodyStructure, answer.RFC822Size), remote.fetchSections, opts)
}

func selectedName(client *imapclient.Client) string {
	if selected := client.Mailbox(); selected != nil {
		return selected.Name
	}
	return ""
}

func convertStructure(structure imap.BodyStructure, messageSize int64) *mhtml.BodyStructure {
	converted := &mhtml.BodyStructure{}
	switch structure := structure.(type) {
	case *imap.BodyStructureMultiPart:
		converted.Multipart = true
		if isMadeUp(structure.Children) {
			converted.Size = messageSize // A server gives a multipart no size, and this bounds it.
			break
		}
		for _, child := range structure.Children {
			converted.Parts = append(converted.Parts, convertStructure(child, messageSize))
		}
	case *imap.BodyStructureSinglePart:
		converted.Size = int64(structure.Size)
		if structure.MessageRFC822 != nil {
			converted.Parts = append(converted.Parts, convertStructure(structure.MessageRFC822.BodyStructure, messageSize))
		}
	}
	return converted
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
