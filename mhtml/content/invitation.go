package content

import (
	"path"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml"
)

func isCalendar(p *mhtml.Part) bool {
	switch p.MediaType {
	case "text/calendar", "application/ics", "text/x-vcalendar":
		return true
	case "application/octet-stream":
		return strings.EqualFold(path.Ext(p.Filename()), ".ics")
	}
	return false
}

// isInvitation reports whether a calendar is what the message is about (RFC 6047),
// as opposed to a file that comes with it.
func isInvitation(p *mhtml.Part) bool {
	return p.Param("method") != "" || !p.IsAttachment() && p.Filename() == ""
}

// addInvitation puts the message's invitation, if it has one, before its other bodies.
func (l *layout) addInvitation(firstBody, firstFile int) {
	if len(l.calendars) == 0 {
		return
	}
	invitation := l.calendars[0]
	if i := slices.IndexFunc(l.calendars, isInvitation); i >= 0 {
		invitation = l.calendars[i]
	} else if len(l.Bodies) > firstBody {
		return
	}
	l.Bodies = slices.Insert(l.Bodies, firstBody, Body{Part: invitation, Kind: Invitation, Depth: l.depth})

	// Many senders attach a copy of the invitation, which is then the one to offer.
	if invitation.IsAttachment() || invitation.Filename() != "" {
		return
	}
	for _, other := range l.calendars {
		if other != invitation && isCopy(other, invitation) {
			isUnnamedOne := func(f candidate) bool { return f.part == invitation }
			i := firstFile + slices.IndexFunc(l.files[firstFile:], isUnnamedOne)
			l.files = slices.Delete(l.files, i, i+1)
			return
		}
	}
}

// isCopy reports whether two calendars are the same but for white space, which
// transfer encodings change. Where they would have to be fetched, their sizes must do.
func isCopy(a, b *mhtml.Part) bool {
	const tolerance = 8 // Line ends may differ, and the size of an unfetched part is an estimate.
	if max(a.Size()-b.Size(), b.Size()-a.Size()) > a.Size()/tolerance {
		return false
	}
	if !a.InMemory() || !b.InMemory() {
		return true
	}
	return slices.Equal(strings.Fields(string(a.Body())), strings.Fields(string(b.Body())))
}
