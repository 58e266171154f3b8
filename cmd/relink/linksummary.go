package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

// linkSummary is the sink of links --summary. It writes the totals after the last message.
type linkSummary struct {
	mailbox.Sink
	asJSON bool

	mutex  sync.Mutex
	totals mhtml.LinkTotals
}

type imagesRecord struct {
	File      string `json:"file"`
	MessageID string `json:"message_id"`
	Broken    int    `json:"broken_images"`
	Remote    int    `json:"remote_images"`
}

type hostRecord struct {
	Host      string `json:"host"`
	Load      int    `json:"load"`
	Hyperlink int    `json:"hyperlink"`
	Other     int    `json:"other"`
}

// add counts a message, and writes a line about it if it lacks images.
func (s *linkSummary) add(out *spool, list *listing) error {
	s.mutex.Lock()
	images := s.totals.Add(list.links)
	s.mutex.Unlock()
	if images == (mhtml.ImageCounts{}) {
		return nil
	}
	if s.asJSON {
		return newJSONEncoder(out).Encode(imagesRecord{list.source.Name, list.messageID(), images.Broken, images.Remote})
	}
	var figures []string
	if images.Broken > 0 {
		figures = append(figures, plural(images.Broken, "broken image"))
	}
	if images.Remote > 0 {
		figures = append(figures, plural(images.Remote, "remote image"))
	}
	out.addf("%s: %s\n", printable(list.source.Name), strings.Join(figures, ", "))
	return nil
}

func (s *linkSummary) Close() error {
	var out spool
	var err error
	if s.asJSON {
		err = s.writeHostRecords(&out)
	} else {
		s.writeHostTable(&out)
	}
	if err := errors.Join(err, s.Sink.Close()); err != nil {
		return err
	}
	_, err = out.WriteTo(stdout())
	return err
}

func (s *linkSummary) writeHostRecords(out *spool) error {
	encoder := newJSONEncoder(out)
	for _, total := range s.totals.Hosts() {
		if err := encoder.Encode(hostRecord(total)); err != nil {
			return err
		}
	}
	return nil
}

func (s *linkSummary) writeHostTable(out *spool) {
	totals := &s.totals
	if totals.WithBrokenImages+totals.WithRemoteImages > 0 {
		out.add("\n")
	}
	all := mhtml.HostTotal{Host: "(all)"}
	rows := []row{{"HOST", "LOAD", "HYPERLINK", "OTHER", "TOTAL"}}
	for _, total := range totals.Hosts() {
		rows = append(rows, hostRow(total))
		all.Load += total.Load
		all.Hyperlink += total.Hyperlink
		all.Other += total.Other
	}
	writeRows(out, "", append(rows, hostRow(all)))
	out.addf("\n%s: %d with broken images, %d with remote images\n",
		plural(totals.Messages, "message"), totals.WithBrokenImages, totals.WithRemoteImages)
}

func hostRow(t mhtml.HostTotal) row {
	host := cell(cmp.Or(t.Host, "(no host)"))
	return row{host, strconv.Itoa(t.Load), strconv.Itoa(t.Hyperlink), strconv.Itoa(t.Other), strconv.Itoa(t.Total())}
}
