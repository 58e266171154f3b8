package rewrite

import "github.com/relink/relink/rewrite/internal/markup"

// Token is a tag, text, comment or declaration, as Options.Visit sees it.
// Its offsets count in [Document.Text], which successive tokens cover without gaps.
type Token struct {
	*markup.Token

	Document *Document // its Refs are set once the scan is over
	Refs     []Ref     // the references inside the token
	Base     string    // the base that a load at this point would have
}

// The values of a token's Kind.
const (
	TextToken        = markup.Text
	StartTagToken    = markup.StartTag
	EndTagToken      = markup.EndTag
	CommentToken     = markup.Comment
	DoctypeToken     = markup.Doctype
	InstructionToken = markup.Instruction
)

// The values of a token's Namespace.
const (
	HTMLNamespace   = markup.HTML
	SVGNamespace    = markup.SVG
	MathMLNamespace = markup.MathML
)
