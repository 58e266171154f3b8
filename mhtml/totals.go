package mhtml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/relink/relink/rewrite"
)

// LinkTotals adds up the links of many messages. The zero value is ready for use,
// by one goroutine at a time.
type LinkTotals struct {
	Messages         int
	WithBrokenImages int // messages
	WithRemoteImages int // messages

	hosts map[string]*HostTotal
}

// HostTotal counts the links to one host by role. Links that have no host are under "".
type HostTotal struct {
	Host                   string
	Load, Hyperlink, Other int
}

// Total returns the number of links in all roles.
func (h HostTotal) Total() int { return h.Load + h.Hyperlink + h.Other }

// ImageCounts counts the images that a message does not hold.
type ImageCounts struct {
	Broken int // they are [Link.Dangling]
	Remote int // they are [Link.Remote]
}

// Add counts the links of one message, and returns its missing images.
func (t *LinkTotals) Add(links []*Link) ImageCounts {
	var images ImageCounts
	for _, l := range links {
		t.addToHost(l)
		switch {
		case l.Use != rewrite.AsImage:
		case l.Dangling():
			images.Broken++
		case l.Remote():
			images.Remote++
		}
	}
	t.Messages++
	if images.Broken > 0 {
		t.WithBrokenImages++
	}
	if images.Remote > 0 {
		t.WithRemoteImages++
	}
	return images
}

func (t *LinkTotals) addToHost(l *Link) {
	host := l.Host()
	total := t.hosts[host]
	if total == nil {
		if t.hosts == nil {
			t.hosts = map[string]*HostTotal{}
		}
		total = &HostTotal{Host: strings.Clone(host)} // It must not keep the whole URL in memory.
		t.hosts[total.Host] = total
	}
	switch l.Role {
	case rewrite.Load:
		total.Load++
	case rewrite.Hyperlink:
		total.Hyperlink++
	case rewrite.Other:
		total.Other++
	}
}

// Hosts returns the totals of each host, the most linked first.
func (t *LinkTotals) Hosts() []HostTotal {
	hosts := make([]HostTotal, 0, len(t.hosts))
	for _, total := range t.hosts {
		hosts = append(hosts, *total)
	}
	slices.SortFunc(hosts, func(a, b HostTotal) int {
		return cmp.Or(b.Total()-a.Total(), cmp.Compare(a.Host, b.Host))
	})
	return hosts
}
