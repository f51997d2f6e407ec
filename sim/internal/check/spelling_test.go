package check

import "testing"

func TestSpellings(t *testing.T) {
	for _, c := range []struct {
		a, b  any
		alike bool
	}{
		{"1000m", "1", true}, {"1024Mi", "1Gi", true}, {"60s", "1m0s", true}, {false, nil, true},
		{"1000m", "2", false}, {"60s", "2m0s", false}, {int64(0), int64(60), false}, {"a", nil, false},
	} {
		if got := spellAlike(c.a, c.b); got != c.alike {
			t.Errorf("%v and %v: got %t", c.a, c.b, got)
		}
	}
}
