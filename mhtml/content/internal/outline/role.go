package outline

import (
	"bytes"

	"github.com/relink/relink/rewrite"
)

// role is what an element means for the text.
type role uint8

const (
	// These stand within a line.
	inlineRole role = iota
	boldRole
	italicRole
	struckRole
	codeRole
	linkRole
	wordMarkerRole // the bullet or number that Word writes before a list item

	ignored // the element is as if it were not there
	unseen  // neither it nor its content is shown
	sheetRole
	templateRole
	breakRole
	imageRole
	frameRole

	// These have a space on each side.
	inputRole
	controlRole
	selectRole
	optionRole

	// These start and end a line.
	blockRole
	dialogRole
	rawTextRole
	itemRole
	rowRole

	// These have a blank line on each side.
	paragraphRole
	headingRole
	preRole
	ruleRole
	quoteRole
	listRole
	tableRole
	cellRole
)

func roleOf(name string) role {
	switch name {
	case "b", "strong":
		return boldRole
	case "i", "em":
		return italicRole
	case "s", "strike", "del":
		return struckRole
	case "code", "kbd", "samp":
		return codeRole
	case "a":
		return linkRole
	case "html", "head", "body", "meta", "base":
		// Pages hide their body until a script has run, so its style does not count.
		return ignored
	case "script", "title", "noframes", "noembed", "datalist", "rp", "xml", "desc", "defs", "metadata", "symbol", "annotation":
		return unseen
	case "style", "link":
		return sheetRole
	case "template":
		return templateRole
	case "br":
		return breakRole
	case "img":
		return imageRole
	case "iframe", "frame", "object", "embed":
		return frameRole
	case "input":
		return inputRole
	case "button", "text":
		return controlRole
	case "select":
		return selectRole
	case "option":
		return optionRole
	case "div", "center", "address", "dt", "dd", "form", "fieldset", "legend", "figcaption", "summary", "hgroup", "tbody", "thead", "tfoot":
		return blockRole
	case "dialog":
		return dialogRole
	case "textarea", "xmp", "plaintext":
		return rawTextRole
	case "li":
		return itemRole
	case "tr":
		return rowRole
	case "p", "dl", "caption", "figure", "details", "article", "section", "header", "footer", "main", "nav", "aside":
		return paragraphRole
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return headingRole
	case "pre", "listing":
		return preRole
	case "hr":
		return ruleRole
	case "blockquote":
		return quoteRole
	case "ul", "ol", "menu", "dir":
		return listRole
	case "table":
		return tableRole
	case "td", "th":
		return cellRole
	}
	return inlineRole
}

func (r role) isInline() bool { return r <= wordMarkerRole }

// hasState reports whether the end of such an element completes something.
func (r role) hasState() bool { return r == tableRole || r == rowRole || r == cellRole }

// edge is what sets an element apart from the text before and after it.
type edge uint8

const (
	noEdge edge = iota
	spaceEdge
	lineEdge
	paragraphEdge
)

func (r role) edge() edge {
	switch {
	case r >= paragraphRole:
		return paragraphEdge
	case r >= blockRole:
		return lineEdge
	case r >= inputRole:
		return spaceEdge
	}
	return noEdge
}

// isCitation reports whether a mail client has marked a blockquote as one of earlier mail.
func isCitation(tok *rewrite.Token) bool {
	if bytes.EqualFold(tok.Value("type"), []byte("cite")) || bytes.HasPrefix(tok.Value("cite"), []byte("mid:")) {
		return true
	}
	for class := range bytes.FieldsSeq(tok.Value("class")) {
		switch string(class) {
		case "gmail_quote", "protonmail_quote", "tutanota_quote", "front-blockquote", "iosymail", "missive_quote", "hmjs-quote", "hey-quote":
			return true
		}
	}
	switch string(tok.Value("id")) {
	case "replyBlockquote", "isReplyContent", "blockquote_zmail", "MAC_OUTLOOK_ATTRIBUTION_BLOCKQUOTE", "mail-app-auto-quote", "qt":
		return true
	}
	return false
}

// isClientMark reports whether some mail client opens its quotes with such an element.
func isClientMark(tok *rewrite.Token) bool {
	if tok.Name != "div" && tok.Name != "span" && tok.Name != "hr" && tok.Name != "p" || len(tok.Attrs()) == 0 {
		return false
	}
	switch string(tok.Value("id")) {
	case "divRplyFwdMsg", "appendonsend", "OLK_SRC_BODY_SECTION", "mail-editor-reference-message-container", "stopSpelling", "zwchr", "reply-intro":
		return true
	}
	for class := range bytes.FieldsSeq(tok.Value("class")) {
		switch string(class) {
		case "gmail_quote", "gmail_attr", "moz-cite-prefix", "yahoo_quoted", "protonmail_quote", "zmail_extra", "airmail_on", "OutlookMessageHeader":
			return true
		}
	}
	return string(tok.Value("name")) == "quote"
}
