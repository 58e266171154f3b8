package content

import (
	"bytes"
	"html"
	"regexp"
	"strconv"
	"sync"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/scanopts"
)

// Sheet is a sheet of a workbook that Excel saved as a web page.
type Sheet struct {
	Name string
	// Link leads to the sheet's page. Its Target is nil if the archive lacks that page.
	Link *mhtml.Link
	// Active marks the one sheet that was open when the workbook was saved.
	Active bool
}

var (
	worksheetPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)<x:Name>([^<]*)</x:Name>\s*(?:<x:CodeName>[^<]*</x:CodeName>\s*)?<x:WorksheetSource\s+HRef="([^"]*)"`)
	})
	activeSheetPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<x:ActiveSheet>(\d+)<`)
	})
)

// Sheets returns the sheets of a workbook, whose own page draws its tabs by
// script. Text is that page in UTF-8. For any other page, and for a workbook
// none of whose sheets is in the archive, Sheets returns nil.
func Sheets(page *mhtml.Part, text []byte) []Sheet {
	if !isSpreadsheet(text) || !bytes.Contains(text, []byte("WorksheetSource")) {
		return nil
	}
	var sheets []Sheet
	anySaved := false
	opts := scanopts.Of(page)
	for _, found := range worksheetPattern().FindAllSubmatch(text, -1) {
		href := html.UnescapeString(string(found[2]))
		link := page.Link(opts.NewRef([]byte(href), opts.Base))
		sheets = append(sheets, Sheet{Name: html.UnescapeString(string(found[1])), Link: link})
		anySaved = anySaved || link.Target != nil
	}
	if !anySaved {
		return nil
	}
	sheets[activeSheet(text, len(sheets))].Active = true
	return sheets
}

// isSpreadsheet reports whether Excel saved a page.
func isSpreadsheet(text []byte) bool {
	const headLength = 4096
	head := text[:min(len(text), headLength)]
	// Outlook declares Excel's namespace too, and then also Word's.
	return bytes.Contains(head, []byte("office:excel")) && !bytes.Contains(head, []byte("office:word"))
}

func activeSheet(text []byte, count int) int {
	found := activeSheetPattern().FindSubmatch(text)
	if found == nil {
		return 0
	}
	active, err := strconv.Atoi(string(found[1]))
	if err != nil || active >= count {
		return 0
	}
	return active
}
