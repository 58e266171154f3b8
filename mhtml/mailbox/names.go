package mailbox

import (
	"fmt"
	"path/filepath"
	"strings"
)

// names hands out file names that differ in more than case.
type names map[string]int

func (n names) claim(name string) string {
	extension := filepath.Ext(name)
	return n.claimNumbered(strings.TrimSuffix(name, extension), extension)
}

func (n names) claimStem(name string, folder bool) string {
	if stem := strings.TrimSuffix(name, filepath.Ext(name)); !folder && strings.Trim(stem, ".") != "" && n[strings.ToLower(stem)] == 0 {
		name = stem
	}
	return n.claimNumbered(name, "")
}

func (n names) claimNumbered(stem, extension string) string {
	name, key := stem+extension, strings.ToLower(stem+extension)
	for n[key]++; n[key] > 1; n[key]++ {
		name = fmt.Sprintf("%s-%d%s", stem, n[key], extension)
		if lower := strings.ToLower(name); n[lower] == 0 {
			n[lower] = 1
			break
		}
	}
	return name
}
