package mailbox

import (
	"path/filepath"
	"strings"

	"github.com/relink/relink/mhtml/internal/uniquename"
)

func claimName(taken uniquename.Set, name string) string {
	extension := filepath.Ext(name)
	return taken.Claim(strings.TrimSuffix(name, extension), extension)
}

// claimStem drops a file's extension, unless that alone tells it from another.
func claimStem(taken uniquename.Set, name string, folder bool) string {
	if stem := strings.TrimSuffix(name, filepath.Ext(name)); !folder && strings.Trim(stem, ".") != "" && !taken.Has(stem) {
		name = stem
	}
	return taken.Claim(name, "")
}
