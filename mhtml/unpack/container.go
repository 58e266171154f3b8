package unpack

import (
	"path"
	"strings"

	"github.com/relink/relink/mhtml"
)

// container is what a part's headers say that it may be.
type container uint8

const (
	noContainer container = iota
	plainText
	tnefPart
	msgPart
	signedData
	appleSingle
	appleDouble
)

func isCandidate(p *mhtml.Part) bool { return containerOf(p) != noContainer }

func containerOf(p *mhtml.Part) container {
	kind := containerByLabel(p)
	if kind != noContainer && isKept(p) {
		return noContainer
	}
	return kind
}

func isKept(p *mhtml.Part) bool { return p.Header(keptField) != "" }

func containerByLabel(p *mhtml.Part) container {
	if p.MediaType == "multipart/appledouble" {
		return appleDouble
	}
	if !p.IsLeaf() {
		return noContainer
	}
	switch p.MediaType {
	case "text/plain":
		if hasParent(p, "multipart/alternative") || hasParent(p, "multipart/appledouble") || !mayHoldUUFile(p) {
			return noContainer
		}
		return plainText
	case "application/ms-tnef", "application/vnd.ms-tnef":
		return tnefPart
	case "application/vnd.ms-outlook", "application/x-msg":
		return msgPart
	case "application/pkcs7-mime", "application/x-pkcs7-mime":
		if kind := p.Param("smime-type"); kind != "" && !strings.EqualFold(kind, "signed-data") {
			return noContainer
		}
		return signedData
	case "application/applefile":
		if hasParent(p, "multipart/appledouble") {
			return noContainer
		}
		return appleSingle
	}
	if strings.HasPrefix(p.MediaType, "application/") || p.IsMessage() {
		return containerByName(strings.ToLower(p.Filename()))
	}
	return noContainer
}

func hasParent(p *mhtml.Part, mediaType string) bool {
	return p.Parent != nil && p.Parent.MediaType == mediaType
}

func containerByName(name string) container {
	switch path.Ext(name) {
	case ".tnef":
		return tnefPart
	case ".dat": // Gateways rename winmail.dat to ATT00001.dat and the like.
		if strings.HasPrefix(name, "win") || strings.HasPrefix(name, "att") {
			return tnefPart
		}
	case ".msg", ".oft":
		return msgPart
	case ".p7m":
		return signedData
	}
	return noContainer
}
