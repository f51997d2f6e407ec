//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"hash/fnv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestSequences sends generated sequences of requests, on a few names so that they collide.
func TestSequences(t *testing.T) {
	eachSubject(t, func(t *testing.T, s *subject) { checkSequences(t, s, func(*pair) {}) })
}

// checkSequences fails on a difference that the same seed gives twice. One that comes once is
// chance: the real server drew an address again, or a second ticked between the two servers'
// writes and reordered managedFields on one side only.
func checkSequences(t *testing.T, s *subject, prepare func(*pair)) {
	configureRapid(t)
	run := func(rt *rapid.T, f failer) {
		p := newPair(f, s)
		prepare(p)
		runSequence(rt, p)
	}
	found := map[string]string{}
	rapid.Check(t, func(rt *rapid.T) {
		surveyor := &surveyor{T: rt, found: found}
		defer surveyor.resume()
		run(rt, surveyor)
	})
	for difference, message := range found {
		if *survey {
			t.Error(message)
		} else {
			t.Logf("repeating the sequences, since %s", difference)
		}
	}
	if len(found) > 0 && !*survey {
		rapid.Check(t, func(rt *rapid.T) { run(rt, rt) })
	}
}

// configureRapid gives each subject a seed of its own.
func configureRapid(t *testing.T) {
	hash := fnv.New32a()
	_, _ = fmt.Fprint(hash, *seed, t.Name())
	for name, value := range map[string]any{"seed": hash.Sum32(), "checks": *sequences, "steps": 40, "nofailfile": true} {
		if err := flag.Set("rapid."+name, fmt.Sprint(value)); err != nil {
			t.Fatal(err)
		}
	}
}

// A surveyor notes a difference and hides it from rapid, which goes on to the next sequence.
type surveyor struct {
	*rapid.T
	found map[string]string // whole messages, by their differences
}

func (s *surveyor) Fatalf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	difference, _, _ := strings.Cut(message, "\nafter:")
	s.found[difference] = message
	panic(s)
}

func (s *surveyor) resume() {
	if cause := recover(); cause != nil && cause != s {
		panic(cause)
	}
}

func runSequence(t *rapid.T, p *pair) {
	watches := []watchPair{p.watch(p.mine()), p.watch(p.mine("tier=web"))}
	p.compare(post(p.collection(), p.manifest(p.name("a"))))
	t.Repeat(map[string]func(*rapid.T){"request": func(t *rapid.T) { generator{t, p}.step() }})
	if !p.parted {
		p.compareEvents(watches...)
	}
}
