package content

import (
	"cmp"
	"iter"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content/internal/outline"
	"github.com/relink/relink/rewrite"
)

// ProseOptions adjusts [Content.Prose]. A nil *ProseOptions means the defaults.
type ProseOptions struct {
	// Links changes each link that names no part, and each URL in the text, as [mhtml.Unwrap] and [mhtml.Map] do.
	Links mhtml.Policy
}

// Prose is what a message's bodies say, apart from what their markup hides. Its
// text holds no control character but tabs and line feeds. It is safe for concurrent use.
type Prose struct {
	content   *Content
	title     string
	sections  []section
	displayed map[*mhtml.Part]bool
}

// Prose reads the bodies, with the pages and style sheets that they load. It fails
// past one of the message's limits, or if a body cannot be fetched.
func (c *Content) Prose(opts *ProseOptions) (*Prose, error) {
	if opts == nil {
		opts = &ProseOptions{}
	}
	r := newReader(c, opts.Links)
	sections, err := r.sections(c)
	if err != nil {
		return nil, err
	}
	return &Prose{content: c, title: c.title(r), sections: sections, displayed: r.displayed}, nil
}

// title returns the subject, or else the title of the page that r has read.
func (c *Content) title(r *reader) string {
	return cmp.Or(oneLine(c.message.Top().Header("Subject")), r.title)
}

// Title returns the subject, or else the title of the main page. Word and Excel save pages without a subject.
func (p *Prose) Title() string { return p.title }

// Lines yields the visible text line by line, with no layout, no URLs of links
// and no descriptions of pictures. It is the cheapest way to feed a search index.
func (p *Prose) Lines() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, s := range p.sections {
			for i := range s.lines {
				if text := s.lines[i].Text; text != "" && !yield(text) {
					return
				}
			}
		}
	}
}

// Displays reports whether the HTML bodies display a part. Pass it to [Content.Files].
func (p *Prose) Displays(part *mhtml.Part) bool { return p.displayed[part] }

// Text returns the bodies as plain text. Lists keep their markers, quotes have
// ">" before each line, and tables of data stand in columns. A link's URL follows
// its text in angle brackets, and a picture's description stands in square ones.
func (p *Prose) Text() string { return textOf(joinSections(p.sections)) }

// Reply returns the text without quoted history. Answers between quotes stay, and so does forwarded content.
// So does the whole of a message that is quoted without marks, where the sender seems to have answered within it.
func (p *Prose) Reply() string { return textOf(p.ownLines()) }

func textOf(lines []outline.Line) string {
	return strings.TrimSuffix(string(outline.Text(lines)), "\n")
}

func joinSections(sections []section) []outline.Line {
	if len(sections) == 1 {
		return sections[0].lines
	}
	var lines []outline.Line
	for _, s := range sections {
		lines = appendBlock(lines, s.lines...)
	}
	return lines
}

func (p *Prose) ownLines() []outline.Line {
	var own []outline.Line
	for _, s := range p.sections {
		next := 0
		if s.mayQuote() {
			for _, quoted := range p.content.findHistory(s.Part, s.lines) {
				own = appendBlock(own, s.lines[next:quoted.Start]...)
				next = quoted.End
			}
		}
		own = appendBlock(own, s.lines[next:]...)
	}
	return own
}

// TextOfHTML returns the text of an HTML document in UTF-8, as [Prose.Text] would
// for a message with that body. Use it for the plain alternative of mail that you compose.
func TextOfHTML(html []byte) (string, error) {
	lines := outline.NewReader(bareResolver{})
	if _, err := rewrite.Scan(html, rewrite.SyntaxHTML, &rewrite.Options{Charset: "utf-8", Visit: lines.Visit}); err != nil {
		return "", err
	}
	return textOf(lines.Finish()), nil
}

// bareResolver answers for a document that is in no message, and so has nothing to load.
type bareResolver struct{}

func (bareResolver) Hyperlink(ref rewrite.Ref) string { return linkURL(ref.URL) }

func (bareResolver) Picture(_ rewrite.Ref, alt string) outline.Picture {
	return outline.Picture{Alt: alt}
}

func (bareResolver) StyleSheet(rewrite.Ref) []byte { return nil }

func (bareResolver) Frame(rewrite.Ref) []outline.Line { return nil }

func (bareResolver) InlineFrame([]byte, string) []outline.Line { return nil }
