package convert

import (
	"github.com/relink/relink/mhtml/content"
	"github.com/relink/relink/mhtml/internal/inertname"
	"github.com/relink/relink/mhtml/internal/uniquename"
)

// claimName returns an unused, readable name that is valid on every system.
func claimName(taken uniquename.Set, e *entry) string {
	stem, extension := content.DiskName(content.Filename(e.part))
	if !e.isOffered || extension == "" {
		stem, extension = inertname.ForType(stem, extension, e.mediaType)
	}
	if e.form == exactBytes || e.form == asScript {
		stem, extension = inertname.Exact(stem, extension, e.part)
	}
	return taken.Claim(stem, extension)
}
