package vary

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Period is a length of time that a field gives.
type Period struct {
	Field  string
	Length time.Duration
}

// units has the words by which the name of a number says that it is a time.
var units = []struct {
	name *regexp.Regexp
	unit time.Duration
}{
	{regexp.MustCompile(`(?i)millis`), time.Millisecond},
	{regexp.MustCompile(`(^m|M)inutes`), time.Minute},
	{regexp.MustCompile(`(^h|H)ours`), time.Hour},
	{regexp.MustCompile(`(^d|D)ays`), 24 * time.Hour},
	{regexp.MustCompile(`(^s|S)ec(ond)?s|^ttl|(TTL|Ttl)$`), time.Second},
}

// Periods returns those in a value and below it, in the order of their fields.
func Periods(field string, value any) (periods []Period) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			periods = append(periods, Periods(field+"."+key, value[key])...)
		}
	case []any:
		for _, item := range value {
			periods = append(periods, Periods(field+"[*]", item)...)
		}
	case string:
		// A CPU of 500m is no time.
		if length, err := time.ParseDuration(value); err == nil && !strings.Contains(strings.ToLower(field), "cpu") {
			return []Period{{field, length}}
		}
	case int64:
		for _, u := range units {
			if u.name.MatchString(field[strings.LastIndexByte(field, '.')+1:]) {
				return []Period{{field, time.Duration(value) * u.unit}}
			}
		}
	}
	return periods
}
