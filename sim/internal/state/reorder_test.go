package state

import (
	"testing"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestOnlyReorder(t *testing.T) {
	type fields = Fields
	for _, c := range []struct {
		was, is any
		want    bool
	}{
		{[]any{"a", "b"}, []any{"b", "a"}, true},
		{[]any{fields{"name": "a"}, fields{"name": "b"}}, []any{fields{"name": "b"}, fields{"name": "a"}}, true},
		{"a, b, c", "c, a, b", true},
		{"a", "a", false},
		{"12", "21", false},
		{[]any{"a", "b"}, []any{"b", "c"}, false},
		{[]any{"a", "b"}, []any{"b", "a", "a"}, false},
		{fields{"ready": 1, "waiting": 2}, fields{"ready": 2, "waiting": 1}, false},
	} {
		if got := OnlyReorder(Diff(trace.Ref{}, fields{"status": c.was}, fields{"status": c.is})); got != c.want {
			t.Errorf("%v to %v: got %t", c.was, c.is, got)
		}
	}
}
