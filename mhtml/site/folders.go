package site

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

// A sender can write the header with Gmail's labels too, so it has bounds.
const (
	maxLabels      = 32
	maxFolders     = 1000 // of all copies of a message together
	maxLabelLength = 225  // Gmail's own
)

// foldersOf returns a message's folder and its Gmail labels.
func foldersOf(source *mailbox.Message, top *mhtml.Part) []string {
	var folders []string
	if name := source.Mailbox(); name != "" {
		folders = append(folders, name)
	}
	for _, label := range gmailLabels(top.Header("X-Gmail-Labels")) {
		label = clipped(strings.TrimSpace(label), maxLabelLength)
		isState := label == "Opened" || label == "Unread"
		if label != "" && !isState && len(folders) < maxLabels && !slices.Contains(folders, label) {
			folders = append(folders, label)
		}
	}
	return folders
}

// gmailLabels reads the header that Google Takeout adds. A label with a comma stands in quotes.
func gmailLabels(header string) []string {
	if !strings.Contains(header, `"`) {
		return strings.Split(header, ",")
	}
	reader := csv.NewReader(strings.NewReader(header))
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = true
	labels, _ := reader.Read() // With lazy quotes, any line can be read.
	return labels
}

// apartNames are what mail programs call Spam and Trash, in lower case.
var apartNames = []string{
	"spam", "junk", "junk e-mail", "junk email", "junk-e-mail", "junk mail", "bulk mail",
	"courrier indésirable", "correo no deseado", "posta indesiderata", "спам", "迷惑メール", "垃圾邮件",
	"trash", "bin", "deleted items", "deleted messages",
	"papierkorb", "gelöschte elemente", "corbeille", "éléments supprimés", "papelera", "elementos eliminados",
	"cestino", "lixeira", "prullenbak", "kosz", "корзина", "ゴミ箱", "已删除邮件",
}

// isApart reports whether a folder is Spam or Trash, or lies within one.
func isApart(folder string) bool {
	for level := range strings.SplitSeq(strings.ToLower(folder), "/") {
		if slices.Contains(apartNames, level) {
			return true
		}
	}
	return false
}

func isAnyApart(folders []string) bool { return slices.ContainsFunc(folders, isApart) }
