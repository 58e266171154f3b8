package content

import (
	"cmp"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/outline"
)

// section is the lines of one body.
type section struct {
	Body
	lines []outline.Line
}

func (s *section) mayQuote() bool { return s.Kind == HTML || s.Kind == Text }

// sections reads each body.
func (r *reader) sections(c *Content) ([]section, error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	sections := make([]section, len(c.Bodies))
	for i, body := range c.Bodies {
		lines, err := r.body(body)
		if err != nil {
			return nil, err
		}
		if r.links != nil || r.export != nil {
			r.linkURLs(body.Part, lines)
		}
		sections[i] = section{body, lines}
	}
	// Only now is it known which pictures the pages display themselves.
	for i := range sections {
		s := &sections[i]
		if s.Kind == Image && r.export != nil && !r.displayed[s.Part] {
			picture := outline.Picture{Alt: Filename(s.Part), URL: r.export.fileURL(s.Part)}
			s.lines = []outline.Line{{Runs: []outline.Run{{Picture: &picture}}}}
		}
	}
	return sections, c.Err()
}

func (r *reader) body(body Body) ([]outline.Line, error) {
	switch body.Kind {
	case HTML:
		lines, err := r.html(body.Part)
		if err != nil || body.Alternative == nil || outline.HasText(lines) {
			return lines, err
		}
		text, err := plainText(body.Alternative)
		if r.export == nil && len(text) > 0 {
			return text, err
		}
		return appendBlock(lines, text...), err
	case Text:
		return plainText(body.Part)
	case Forwarded:
		lines := []outline.Line{{Kind: outline.Label, Text: "Forwarded message"}}
		lines[0].Runs = []outline.Run{{End: len(lines[0].Text), Emphasis: outline.Bold}}
		return append(lines, fieldLines(MainFields(body.Part))...), nil
	case Invitation:
		return invitationLines(body.Part)
	case Encrypted:
		return []outline.Line{{Text: "This message is encrypted."}}, nil
	default:
		return nil, nil
	}
}

// appendBlock appends lines with a blank one before them.
func appendBlock(lines []outline.Line, block ...outline.Line) []outline.Line {
	if len(block) == 0 {
		return lines
	}
	first := len(lines)
	lines = append(lines, block...)
	lines[first].Gap = 1
	return lines
}

// heading returns a heading of the second level, which leaves the first to a message's own.
func heading(text, fallback string) outline.Line {
	return outline.Line{Kind: outline.Heading, Level: 2, Text: cmp.Or(outline.Clean(oneLine(text)), fallback)}
}

func fieldLines(fields []Field) []outline.Line {
	lines := make([]outline.Line, len(fields))
	for i, field := range fields {
		label := field.Name + ":"
		lines[i] = outline.Line{
			Kind: outline.Label,
			Text: outline.Clean(label + " " + field.Value),
			Runs: []outline.Run{{End: len(label), Emphasis: outline.Bold}},
		}
	}
	return lines
}

func invitationLines(p *mhtml.Part) ([]outline.Line, error) {
	calendar, err := ReadCalendar(p)
	if err != nil {
		return nil, err
	}
	var lines []outline.Line
	for i := range calendar.Events {
		event := &calendar.Events[i]
		lines = appendBlock(lines, heading(event.Title, "Event"))
		lines = append(lines, fieldLines(event.Fields())...)
		// A description repeats the message's text, where there is any.
		if p.Parent == nil || p.Parent.MediaType != "multipart/alternative" {
			lines = appendBlock(lines, outlineOf(fixedLines(event.Description))...)
		}
	}
	return lines, nil
}
