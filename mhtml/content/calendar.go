package content

import (
	"iter"
	"strings"
	"time"

	"github.com/relink/relink/mhtml"
)

// Calendar is what a reader needs of an iCalendar file (RFC 5545).
type Calendar struct {
	// Method says what the sender wants, in upper case, such as "REQUEST", "REPLY" or "CANCEL". It may be empty.
	Method string
	// Events holds the events and to-dos. It is empty if the part is no calendar.
	Events []Event
}

// ReadCalendar reads the events of a part. It skips lines that it cannot read,
// so only a body that cannot be fetched makes it fail.
func ReadCalendar(p *mhtml.Part) (*Calendar, error) {
	text, err := p.Text()
	if err != nil {
		return nil, err
	}
	return parseCalendar(text), nil
}

func parseCalendar(text string) *Calendar {
	calendar := &Calendar{}
	var open []string // the names of the components around a line
	for line := range unfoldedLines(text) {
		property := parseProperty(line)
		switch {
		case property.name == "BEGIN":
			open = append(open, strings.ToUpper(strings.TrimSpace(property.value)))
			if isEvent(open[len(open)-1]) {
				calendar.Events = append(calendar.Events, Event{Cancelled: calendar.Method == "CANCEL"})
			}
		case len(open) == 0:
		case property.name == "END":
			open = open[:len(open)-1]
		case property.name == "METHOD":
			calendar.Method = strings.ToUpper(oneLine(property.value))
		case isEvent(open[len(open)-1]):
			calendar.Events[len(calendar.Events)-1].set(property)
		}
	}
	for i := range calendar.Events {
		if e := &calendar.Events[i]; e.End.IsZero() && e.duration > 0 {
			e.End = e.Start.Add(e.duration)
			e.endZone = e.Zone
		}
	}
	return calendar
}

func isEvent(component string) bool { return component == "VEVENT" || component == "VTODO" }

func (e *Event) set(p property) {
	switch p.name {
	case "SUMMARY":
		e.Title = oneLine(p.text())
	case "LOCATION":
		e.Location = oneLine(p.text())
	case "DESCRIPTION":
		e.Description = strings.TrimSpace(p.text())
	case "DTSTART":
		e.Start, e.Zone = p.time()
		e.AllDay = !strings.Contains(p.value, "T")
	case "DTEND", "DUE":
		e.End, e.endZone = p.time()
	case "DURATION":
		e.duration = p.duration()
	case "RRULE":
		e.Repeats = strings.ToUpper(oneLine(p.value))
	case "ORGANIZER":
		e.Organizer = p.person()
	case "ATTENDEE":
		e.Attendees = append(e.Attendees, p.person())
	case "STATUS":
		e.Cancelled = e.Cancelled || strings.EqualFold(p.value, "CANCELLED")
	}
}

// unfoldedLines is RFC 5545 section 3.1.
func unfoldedLines(text string) iter.Seq[string] {
	unfold := strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "", "\r", "")
	return strings.SplitSeq(unfold.Replace(text), "\n")
}

// property is a content line, with the two parameters that are shown.
type property struct {
	name, value      string
	commonName, zone string
}

func parseProperty(line string) property {
	var p property
	inQuotes := false
	start := 0
	for i := range len(line) {
		if line[i] == '"' {
			inQuotes = !inQuotes
		}
		if inQuotes || line[i] != ';' && line[i] != ':' {
			continue
		}
		name, value, _ := strings.Cut(line[start:i], "=")
		name = strings.ToUpper(name)
		switch {
		case start == 0:
			p.name = name
		case name == "CN":
			p.commonName = oneLine(strings.Trim(value, `"`))
		case name == "TZID":
			p.zone = oneLine(strings.Trim(value, `"`))
		}
		start = i + 1
		if line[i] == ':' {
			p.value = strings.TrimRight(line[start:], " \t")
			return p
		}
	}
	return property{}
}

// text is RFC 5545 section 3.3.11.
func (p property) text() string {
	return strings.NewReplacer(`\n`, "\n", `\N`, "\n", `\,`, ",", `\;`, ";", `\\`, `\`).Replace(p.value)
}

func (p property) time() (clock time.Time, zone string) {
	value, isUTC := strings.CutSuffix(p.value, "Z")
	zone = p.zone
	if isUTC {
		zone = "UTC"
	}
	for _, layout := range []string{"20060102T150405", "20060102T1504", "20060102"} {
		if clock, err := time.Parse(layout, value); err == nil {
			return clock, zone
		}
	}
	return time.Time{}, ""
}

// duration is RFC 5545 section 3.3.6.
func (p property) duration() time.Duration {
	const day = 24 * time.Hour
	units := map[rune]time.Duration{'W': 7 * day, 'D': day, 'H': time.Hour, 'M': time.Minute, 'S': time.Second}
	var total time.Duration
	count := 0
	for _, r := range p.value {
		if '0' <= r && r <= '9' {
			count = count*10 + int(r-'0')
			continue
		}
		total += time.Duration(count) * units[r]
		count = 0
	}
	return total
}

func (p property) person() Address {
	address := Address{Name: p.commonName, Address: oneLine(withoutRoute(p.value))}
	if address.Name == address.Address {
		address.Name = ""
	}
	return address
}
