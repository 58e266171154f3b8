package imapbatch

import (
	"maps"
	"slices"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// holdings is what a mailbox held when it was looked at. Messages are found by
// internal date, which every copy keeps, and only those are then downloaded.
type holdings struct {
	session  *session
	byDate   map[int64][]*held
	identify bool // also compute identities
}

type held struct {
	uid      imap.UID
	size     int64
	sum      string // empty until it is downloaded
	identity mark
	taken    bool // it stands for a source message
}

// survey lists the selected mailbox, leaving out the UIDs for which skip holds.
func survey(s *session, skip func(imap.UID) bool) (*holdings, error) {
	h := &holdings{session: s, byDate: map[int64][]*held{}}
	uids, err := s.search(&imap.SearchCriteria{})
	if err != nil {
		return nil, err
	}
	return h, s.list(slices.DeleteFunc(uids, skip), imap.FetchOptions{InternalDate: true, RFC822Size: true}, func(m *imapclient.FetchMessageBuffer) {
		date := m.InternalDate.Unix()
		h.byDate[date] = append(h.byDate[date], &held{uid: m.UID, size: m.RFC822Size})
	})
}

// load downloads the messages of some dates for which wanted holds, in one go.
func (h *holdings) load(dates []int64, wanted func(*held) bool) error {
	byUID := map[imap.UID]*held{}
	slices.Sort(dates)
	for _, date := range slices.Compact(dates) {
		for _, m := range h.byDate[date] {
			if m.sum == "" && (wanted == nil || wanted(m)) {
				byUID[m.uid], m.sum = m, "gone"
			}
		}
	}
	return h.session.list(slices.Sorted(maps.Keys(byUID)), imap.FetchOptions{BodySection: wholeBody}, func(fetched *imapclient.FetchMessageBuffer) {
		if m, data := byUID[fetched.UID], bodyOf(fetched); m != nil && (len(data) > 0 || m.size == 0) {
			if m.sum = sumOf(data); h.identify {
				m.identity = fingerprintOf(data).mark(sameWords)
			}
		}
	})
}

// take claims the first free message of a date for which match holds, and returns its UID or 0.
func (h *holdings) take(date int64, match func(*held) bool) imap.UID {
	for _, m := range h.byDate[date] {
		if !m.taken && match(m) {
			m.taken = true
			return m.uid
		}
	}
	return 0
}

func (h *holdings) count(date int64, sum string) (n int) {
	for _, m := range h.byDate[date] {
		if m.sum == sum {
			n++
		}
	}
	return n
}

func datesOf(batch []*item) []int64 {
	dates := make([]int64, len(batch))
	for i, it := range batch {
		dates[i] = it.date.Unix()
	}
	return dates
}
