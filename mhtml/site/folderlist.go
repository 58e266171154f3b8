package site

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// arrangeFolders lists each folder's messages. Gmail leaves its labels on what is in Spam or Trash, and hides it there.
func (c *collection) arrangeFolders(byDate []*entry) {
	members := map[string][]*entry{}
	for _, e := range byDate {
		if e.apart {
			e.folders = slices.DeleteFunc(e.folders, func(folder string) bool { return !isApart(folder) })
		}
		for _, folder := range e.folders {
			members[folder] = append(members[folder], e)
		}
	}
	c.folders = map[string]*list{}
	for _, folder := range sortedFolders(members) {
		stem := folderStem(folder)
		c.folders[folder] = c.addDateList(&list{title: folder, first: stem + ".html", stem: stem, tab: foldersPage}, members[folder])
	}
	if len(c.folders) > 0 {
		c.addPage(foldersPage, c.writeFolders)
	}
}

func sortedFolders[Value any](folders map[string]Value) []string {
	return slices.SortedFunc(maps.Keys(folders), func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	})
}

func (c *collection) writeFolders(out *markup) {
	c.startPage(out, layout{title: "Folders", tab: foldersPage, policy: plainPolicy})
	out.add(`<div class="heading"><div><h1>Folders</h1><p class="quiet">{}</p></div></div>`, counted(len(c.folders), "folder"))
	all := sortedFolders(c.folders)
	c.writeFolderRows(out, slices.DeleteFunc(slices.Clone(all), isApart))
	apart := slices.DeleteFunc(all, func(folder string) bool { return !isApart(folder) })
	if len(apart) > 0 {
		out.add(`<h2 class="month">Kept out of the other lists</h2>`)
		c.writeFolderRows(out, apart)
	}
	endPage(out)
}

func (c *collection) writeFolderRows(out *markup, folders []string) {
	if len(folders) == 0 {
		return
	}
	out.add(`<ul class="folders">`)
	for _, folder := range folders {
		l := c.folders[folder]
		out.add("<li><a href=\"{}\"><bdi>{}</bdi> <span class=\"when\">{}</span></a></li>\n", l.first, folder, l.summary)
	}
	out.add("</ul>\n")
}
