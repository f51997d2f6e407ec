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

func checkSequences(t *testing.T, s *subject, prepare func(*pair)) {
	configureRapid(t)
	reported := map[string]bool{}
	rapid.Check(t, func(rt *rapid.T) {
		var f failer = rt
		if *survey {
			surveyor := &surveyor{T: rt, test: t, reported: reported}
			defer surveyor.resume()
			f = surveyor
		}
		p := newPair(f, s)
		prepare(p)
		runSequence(rt, p)
	})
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

// A surveyor reports a difference to the test, and hides it from rapid, which goes on to the next sequence.
type surveyor struct {
	*rapid.T
	test     *testing.T
	reported map[string]bool
}

func (s *surveyor) Fatalf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if difference, _, _ := strings.Cut(message, "\nafter:"); !s.reported[difference] {
		s.reported[difference] = true
		s.test.Error(message)
	}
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
