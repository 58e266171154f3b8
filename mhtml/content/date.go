package content

import (
	"strings"
	"time"
)

// dateLayouts are those of RFC 5322 with its obsolete forms, of asctime and of
// ISO 8601, once the weekday, the commas and the zone are taken out.
var dateLayouts = []string{
	"2 Jan 2006 15:4:5", "2 Jan 2006 15:4", "2 Jan 06 15:4:5", "2 Jan 06 15:4",
	"2 January 2006 15:4:5", "2 January 2006 15:4", "2 Jan 2006 15.4.5",
	"2 Jan 2006 3:4:5 PM", "2 Jan 2006 3:4 PM", "2 January 2006 3:4:5 PM", "2 January 2006 3:4 PM",
	"Jan 2 15:4:5 2006", "Jan 2 2006 15:4:5", "Jan 2 2006 3:4:5 PM", "Jan 2 2006 3:4 PM",
	"January 2 2006 15:4:5", "January 2 2006 3:4:5 PM", "January 2 2006 3:4 PM",
	"2-Jan-2006 15:4:5", "2-Jan-06 15:4:5", "2006-01-02 15:4:5", "2006-01-02T15:4:5",
	"2 Jan 2006", "2006-01-02",
}

// secondsPerDay bounds an offset from UTC, since RFC 3339 cannot write a larger one.
const secondsPerDay = 24 * 60 * 60

// parseDate reads a Date field, or returns the zero time. It stands in for
// net/mail's, which refuses the other forms that occur and reads the zones
// that RFC 5322 names, such as EST, as UTC.
func parseDate(value string) time.Time {
	value, _, _ = strings.Cut(value, "(")
	for _, layout := range []string{"Mon, 2 Jan 2006 15:04:05 -0700", time.RFC3339} {
		date, err := time.ParseInLocation(layout, strings.TrimSpace(value), time.UTC)
		if _, offset := date.Zone(); err == nil && offset%secondsPerDay == offset {
			return date
		}
	}
	// The weekday may be in any language, and so look like a month.
	if weekday, rest, ok := strings.Cut(value, ","); ok && !strings.ContainsAny(weekday, "0123456789") {
		value = rest
	}
	var words []string
	zone := time.UTC
	hasOffset := false
	for _, word := range strings.Fields(strings.ToUpper(strings.ReplaceAll(value, ",", " "))) {
		if offset, ok := numericZone(word); ok {
			zone = time.FixedZone("", offset)
			hasOffset = true
			continue
		}
		if !isWeekdayOrZone(word) {
			words = append(words, word)
			continue
		}
		if hours, ok := namedZone(word); ok && !hasOffset {
			zone = time.FixedZone("", hours*60*60)
		}
	}
	value = strings.Join(words, " ")
	for _, layout := range dateLayouts {
		if date, err := time.ParseInLocation(layout, value, zone); err == nil {
			return date
		}
	}
	return time.Time{}
}

// isWeekdayOrZone holds for every word of letters but a month, AM and PM.
func isWeekdayOrZone(word string) bool {
	if word == "AM" || word == "PM" || strings.ContainsAny(word, "0123456789") {
		return false
	}
	_, err := time.Parse("Jan", word[:min(len(word), len("Jan"))])
	return err != nil
}

// numericZone reads "+0100", "+01:00" or "GMT+01" as seconds east of UTC.
func numericZone(word string) (offset int, ok bool) {
	word = strings.TrimPrefix(strings.TrimPrefix(word, "GMT"), "UTC")
	if !strings.HasPrefix(word, "+") && !strings.HasPrefix(word, "-") {
		return 0, false
	}
	if len(word) == len("+1") || len(word) == len("+100") || strings.Index(word, ":") == len("+1") {
		word = word[:1] + "0" + word[1:]
	}
	for _, layout := range []string{"-0700", "-07:00", "-07"} {
		if parsed, err := time.Parse(layout, word); err == nil {
			_, offset = parsed.Zone()
			return offset % secondsPerDay, true
		}
	}
	return 0, true // RFC 5322 section 4.3 reads a zone that means nothing as UTC.
}

// namedZone returns the hours east of UTC for the names of RFC 5322 section 4.3, and for a few that have only one meaning.
func namedZone(name string) (hours int, ok bool) {
	switch name {
	case "EDT":
		return -4, true
	case "EST", "CDT":
		return -5, true
	case "CST", "MDT":
		return -6, true
	case "MST", "PDT":
		return -7, true
	case "PST":
		return -8, true
	case "CET", "MET":
		return 1, true
	case "CEST", "MEST", "EET":
		return 2, true
	case "EEST":
		return 3, true
	case "JST", "KST":
		return 9, true
	}
	return 0, false
}
