package maildir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// CourierKeywords is the folder in which Courier keeps the keywords of a Maildir's messages.
//
// Its file ":list" holds the keywords, a blank line, and for each message its
// [BaseName], a colon and the numbers of its keywords. Any other file is an
// update, which holds all of one message's keywords, one on each line. It has the
// message's base name, and gets ".N." before that as Courier reads it.
const CourierKeywords = "courierimapkeywords"

// ReadCourierKeywords returns the keywords of a Maildir's messages in the form of updates, by base name.
func ReadCourierKeywords(path string) (map[string]string, error) {
	folder := filepath.Join(path, CourierKeywords)
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	list, err := os.ReadFile(filepath.Join(folder, ":list"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	keywords := parseCourierList(string(list))

	// The entries are sorted, so the newest update of a message comes last.
	for _, entry := range entries {
		name := entry.Name()
		if name == ":list" || entry.IsDir() {
			continue
		}
		update, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		if numbered, ok := strings.CutPrefix(name, "."); ok {
			_, name, _ = strings.Cut(numbered, ".")
		}
		keywords[name] = string(update)
	}
	return keywords, nil
}

func parseCourierList(list string) map[string]string {
	table, messages, _ := strings.Cut(list, "\n\n")
	names := strings.Split(table, "\n")
	keywords := map[string]string{}
	for line := range strings.Lines(messages) {
		message, numbers, _ := strings.Cut(line, ":")
		var update strings.Builder
		for number := range strings.FieldsSeq(numbers) {
			i, err := strconv.Atoi(number)
			if err == nil && i >= 0 && i < len(names) {
				update.WriteString(names[i] + "\n")
			}
		}
		keywords[message] = update.String()
	}
	return keywords
}
