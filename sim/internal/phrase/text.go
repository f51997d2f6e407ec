package phrase

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	generated = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{5,10}\b`)
	variable  = regexp.MustCompile(generated.String() + `|[0-9a-f-]{36}|\d+`)
)

// WithoutSuffixes returns text less the random parts of generated names.
func WithoutSuffixes(text string) string { return generated.ReplaceAllString(text, "") }

// Gist returns text less its numbers and generated names.
func Gist(text string) string { return variable.ReplaceAllString(text, "#") }

// List joins a few words as a sentence does.
func List(words []string) string {
	const most = 3
	switch n := len(words); {
	case n <= 1:
		return strings.Join(words, "")
	case n > most:
		return strings.Join(words[:most], ", ") + " and others"
	default:
		return strings.Join(words[:n-1], ", ") + " and " + words[n-1]
	}
}

// Cut shortens text to that many characters.
func Cut(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// A puts "a" or "an" before a kind.
func A(kind string) string {
	if strings.IndexAny(kind, "AEIO") == 0 {
		return "an " + kind
	}
	return "a " + kind
}

// Count says how many there are, such as "2 changes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Round leaves of a duration what a reader cares about.
func Round(d time.Duration) time.Duration { return d.Round(time.Millisecond) }

// Lasting says how long something takes, such as " for 2s", or nothing if it takes no time.
func Lasting(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf(" for %s", Round(d))
}
