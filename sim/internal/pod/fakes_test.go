package pod

import "testing"

func TestOnlyAStarIsWildInAFakesPattern(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"/health", "/health", true},
		{"/health", "/healthz", false},
		{"*", "", true},
		{"/v1/*", "/v1/zones/a", true},
		{"*-dashboard", "ray-dashboard-2", false},
		{"a*a", "a", false},
		{"a*b*c", "a-c-b-c", true},
		{"a*b*c", "a-c", false},
		{"test [ -f ? ]*", "test [ -f ? ] && true", true},
		{"psql *", "psql -c select 1\nfrom t", true},
	} {
		if got := matches(c.pattern, c.text); got != c.want {
			t.Errorf("%q matches %q: %t, want %t", c.pattern, c.text, got, c.want)
		}
	}
}
