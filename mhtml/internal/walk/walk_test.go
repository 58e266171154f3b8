package walk

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/relink/relink/mhtml/internal/limit"
	"github.com/relink/relink/rewrite"
)

func isLimit(err error, kind limit.Kind) bool {
	var past *limit.Error
	return errors.As(err, &past) && past.Limit == kind
}

func TestFollowVisitsOnceAndCutsCycles(t *testing.T) {
	links := map[string][]string{"a": {"b", "b"}, "b": {"c", "a"}}
	walk := New[string, string](NewAccount(3, 100))
	visits := 0
	var inline func(name string) string
	inline = func(name string) string {
		text, ok, err := walk.Follow(name, func() (string, error) {
			visits++
			text := name
			for _, next := range links[name] {
				text += "(" + inline(next) + ")"
			}
			return text, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if !ok {
			return "cycle"
		}
		return text
	}
	if got := inline("a"); got != "a(b(c)(cycle))(b(c)(cycle))" || visits != 3 {
		t.Errorf("got %s in %d visits", got, visits)
	}
}

func TestOnlyLoadsNest(t *testing.T) {
	for role, want := range map[rewrite.Role][]int{rewrite.Load: {0, 1, 2}, rewrite.Hyperlink: {0, 1, 2, 3, 4}} {
		walk := New[int, struct{}](NewAccount(2, 100))
		var visited []int
		var queue func(page int, role rewrite.Role)
		queue = func(page int, by rewrite.Role) {
			walk.Queue(page, by, func() error {
				visited = append(visited, page)
				queue((page+1)%5, role)
				return nil
			})
		}
		queue(0, rewrite.Hyperlink)
		err := walk.Finish()
		if !slices.Equal(visited, want) || isLimit(err, limit.Nesting) != (role == rewrite.Load) {
			t.Errorf("%s: visited %v, then %v", role, visited, err)
		}
	}
}

func TestOutputIsCounted(t *testing.T) {
	account := NewAccount(1, 100)
	if err := account.Spend(100); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int64{math.MaxInt64, 1} {
		if err := account.Spend(size); !isLimit(err, limit.Output) {
			t.Errorf("%d more bytes gave %v", size, err)
		}
	}
}
