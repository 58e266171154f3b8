package thread

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// outline threads messages given as "id|references|subject", dated in order. It returns their ids, with a dot for each level.
func outline(lines ...string) string {
	var messages []*Message
	var ids []string
	for i, line := range lines {
		fields := strings.Split(line+"||", "|")
		ids = append(ids, fields[0])
		messages = append(messages, NewMessage(fields[0], strings.Fields(fields[1]), nil, fields[2], int64(i)))
	}
	var threads []string
	for _, places := range Sort(messages) {
		var words []string
		for _, place := range places {
			words = append(words, strings.Repeat(".", place.Depth)+ids[place.Index])
		}
		threads = append(threads, strings.Join(words, " "))
	}
	return strings.Join(threads, " / ")
}

func TestSort(t *testing.T) {
	tests := []struct {
		name     string
		messages []string
		want     string
	}{
		{"answers follow their parent", []string{"a", "b|a", "x", "c|a", "d|a b"}, "a .b ..d .c / x"},
		{"an answer before its parent", []string{"b|a", "a"}, "a .b"},
		{"a missing message is bridged", []string{"a", "c|a b", "d|b"}, "a .c .d"},
		{"answers to one missing message stay together", []string{"b|a", "x", "c|a"}, "b c / x"},
		{"a message's own parent wins", []string{"a", "x", "c|x b", "b|a"}, "a .b ..c / x"},
		{"a later message with no references has no parent", []string{"a", "c|a b", "b"}, "a / b .c"},
		{"an earlier one can be given a parent", []string{"a", "b", "c|a b"}, "a .b ..c"},
		{"a loop is not closed", []string{"a|b", "b|a", "c|c"}, "b .a / c"},
		{"a repeated id names the first", []string{"a", "a", "b|a"}, "a .b / a"},
		{"a reply joins by subject", []string{"a||Rakes", "b||RE: [list] rakes"}, "a .b"},
		{"also one that is dated earlier", []string{"b||Re: Rakes", "a||Rakes"}, "a .b"},
		{"equal subjects are siblings", []string{"a||Rakes", "x||Hoes", "b||Rakes", "c||Re: Rakes"}, "a b c / x"},
		{"dummies merge", []string{"a||S", "b|m|S", "c|m|S", "d|n|S", "e|n|S"}, "a b c d e"},
		{"empty subjects do not", []string{"a||Re:", "b||"}, "a / b"},
	}
	for _, test := range tests {
		if got := outline(test.messages...); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestInReplyToStandsInForReferences(t *testing.T) {
	threads := Sort([]*Message{NewMessage("a", nil, nil, "", 0), NewMessage("b", nil, []string{"a", "x"}, "", 1)})
	if got := fmt.Sprint(threads); got != "[[{0 -1 0} {1 0 1}]]" {
		t.Errorf("got %s", got)
	}
}

func TestBaseSubject(t *testing.T) {
	for subject, want := range map[string]string{
		"Rakes":                         "rakes false",
		" Re:\tFW:  Old   rakes (fwd) ": "old rakes true",
		"[list] Re [2] : [list] Rakes":  "rakes true",
		"[list] Rakes":                  "rakes false",
		"[a] [b]":                       "[b] false",
		"[Fwd: Re: [x] Rakes]":          "rakes true",
		"Regarding: rakes":              "regarding: rakes false",
	} {
		base, isReply := BaseSubject(subject)
		if got := base + " " + strconv.FormatBool(isReply); got != want {
			t.Errorf("%q: got %q, want %q", subject, got, want)
		}
	}
}

func FuzzBaseSubject(f *testing.F) {
	f.Add("[Fwd: Re[2]: [x] Rakes (fwd)]")
	f.Fuzz(func(t *testing.T, subject string) {
		base, _ := BaseSubject(subject)
		if again, isReply := BaseSubject(base); again != base || isReply {
			t.Errorf("%q gives %q, and that gives %q", subject, base, again)
		}
	})
}

// A search for loops that climbed each chain would take 10^11 steps here.
func TestLongChains(t *testing.T) {
	const count = 300_000
	messages := make([]*Message, count)
	for i := range messages {
		closesLoop := []string{strconv.Itoa(count - 1), "missing0"}
		chain := []string{strconv.Itoa(i - 1), "missing" + strconv.Itoa(i)}
		messages[i] = NewMessage(strconv.Itoa(i), append(closesLoop, chain...), nil, "", int64(i))
	}
	threads := Sort(messages)
	if len(threads) != 1 || len(threads[0]) != count {
		t.Errorf("got %d threads, the first of %d messages", len(threads), len(threads[0]))
	}
}

func TestEveryMessageHasOnePlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.SampledFrom(strings.Split("a b c d e f g h", " "))
		subject := rapid.SampledFrom([]string{"", "s", "Re: s", "t", "Re: t"})
		messages := make([]*Message, rapid.IntRange(0, 12).Draw(t, "count"))
		for i := range messages {
			references := rapid.SliceOfN(id, 0, 4).Draw(t, "references")
			messages[i] = NewMessage(id.Draw(t, "id"), references, nil, subject.Draw(t, "subject"), rapid.Int64Range(0, 5).Draw(t, "date"))
		}
		seen := map[int]bool{}
		for _, places := range Sort(messages) {
			for position, place := range places {
				if seen[place.Index] || place.Parent >= position || place.Parent >= 0 && places[place.Parent].Depth != place.Depth-1 {
					t.Fatalf("position %d of %v", position, places)
				}
				seen[place.Index] = true
			}
		}
		if len(seen) != len(messages) {
			t.Fatalf("placed %d of %d", len(seen), len(messages))
		}
	})
}
