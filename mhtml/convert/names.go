package convert

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/relink/relink/mhtml/internal/body"
	"github.com/relink/relink/mhtml/internal/mediatype"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

const maxStem = 60 // bytes

var (
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\pN|lpt\pN)(\.|$)`)
	// A browser would run a file with such an extension, whatever its part's type said.
	activeExtension = regexp.MustCompile(`htm|svg|xml|xht|xsl|mht|eml|rdf|rss|atom`)
	plainExtension  = regexp.MustCompile(`^\.[a-z0-9]{1,8}$`)
)

// claimName returns an unused, readable name that is valid on every system.
func claimName(taken uniquename.Set, e *entry) string {
	name := body.Filename(e.part)
	extension := strings.ToLower(path.Ext(name))
	if !plainExtension.MatchString(extension) {
		extension = ""
	}
	stem := name[:len(name)-len(extension)]
	switch known := mediatype.Extensions(e.mediaType); {
	case slices.Contains(known, extension):
	case e.mediaType == "text/plain" && extension != "" && !activeExtension.MatchString(extension):
	case known != nil:
		if mediatype.ByExtension(extension) == "" {
			stem = name
		}
		extension = known[0]
	case extension == "" || activeExtension.MatchString(extension):
		stem, extension = name, ".bin"
	}
	return taken.Claim(cleanStem(stem), extension)
}

func cleanStem(stem string) string {
	stem = strings.Join(strings.FieldsFunc(stem, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
	}), "-")
	if len(stem) > maxStem {
		stem = strings.ToValidUTF8(stem[:maxStem], "")
	}
	switch stem = strings.Trim(stem, ".-"); {
	case stem == "":
		return "file"
	case windowsDevice.MatchString(stem):
		return "_" + stem
	}
	return stem
}
