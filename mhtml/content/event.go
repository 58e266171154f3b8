package content

import (
	"cmp"
	"strings"
	"time"
)

// Event is a meeting, an appointment or a to-do.
type Event struct {
	Title, Location, Description string

	// Start and End are the times on a clock in Zone, held as if that were UTC.
	// Each is zero if the event gives none.
	Start, End time.Time
	// Zone is the sender's name for the time zone, such as "UTC", "Europe/Berlin"
	// or "Pacific Standard Time". It is empty for the reader's local time.
	Zone string
	// AllDay says that the event has dates and no times. End is then the day after its last.
	AllDay bool
	// Repeats is the recurrence rule as written, such as "FREQ=WEEKLY;BYDAY=MO", or "".
	Repeats string

	Organizer Address
	Attendees Addresses
	Cancelled bool

	endZone  string
	duration time.Duration
}

// When returns the event's time in English, such as "Tue, 5 Jan 2027, 10:00 to 10:30 (UTC)", or "".
func (e *Event) When() string {
	if e.Start.IsZero() {
		return ""
	}
	when := e.period()
	rule := map[string]string{}
	for rulePart := range strings.SplitSeq(strings.ToLower(e.Repeats), ";") {
		name, value, _ := strings.Cut(rulePart, "=")
		rule[name] = value
	}
	switch {
	case rule["freq"] == "":
		return when
	case cmp.Or(rule["interval"], "1") != "1":
		return when + ", repeats"
	}
	return when + ", repeats " + rule["freq"]
}

func (e *Event) period() string {
	const day, clock = "Mon, 2 Jan 2006", "15:04"
	if e.AllDay {
		if last := e.End.AddDate(0, 0, -1); last.After(e.Start) {
			return e.Start.Format(day) + " to " + last.Format(day)
		}
		return e.Start.Format(day)
	}
	start := e.Start.Format(day + ", " + clock)
	switch {
	case e.endZone != e.Zone && !e.End.IsZero():
		return start + zoneSuffix(e.Zone) + " to " + e.End.Format(day+", "+clock) + zoneSuffix(e.endZone)
	case !e.End.After(e.Start):
		return start + zoneSuffix(e.Zone)
	case e.End.Format(day) == e.Start.Format(day):
		return start + " to " + e.End.Format(clock) + zoneSuffix(e.Zone)
	}
	return start + " to " + e.End.Format(day+", "+clock) + zoneSuffix(e.Zone)
}

func zoneSuffix(zone string) string {
	if zone == "" {
		return ""
	}
	return " (" + zone + ")"
}

// Fields returns the event's time, place and people as they are shown below its title.
func (e *Event) Fields() []Field {
	var fields []Field
	add := func(name, value string) {
		if value != "" {
			fields = append(fields, Field{name, value})
		}
	}
	if e.Cancelled {
		add("Status", "Cancelled")
	}
	add("When", e.When())
	add("Where", e.Location)
	add("Organizer", e.Organizer.String())
	add("Attendees", e.Attendees.String())
	return fields
}
