package loop

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// A script is a loop whose moves say when they were made.
type script struct {
	*Loop
	said []string
}

func play(t *testing.T, want string, setUp func(*script)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s, nothing := &script{}, func() {}
		s.Loop = New(Hooks{
			Idle: nothing, Moving: nothing, Woken: nothing,
			Gather: func() bool { return false }, Pausing: func(_, limit time.Time) time.Time { return limit },
		})
		setUp(s)
		s.Until(At(s.Began.Add(time.Hour)))
		if s.Close(0); strings.Join(s.said, ", ") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(s.said, ", "), want)
		}
	})
}

func (s *script) say(what string) {
	if passed := time.Since(s.Began); passed > 0 {
		what += " at " + passed.String()
	}
	s.said = append(s.said, what)
}

func (s *script) push(name string, rank Rank) *Move {
	m := &Move{Name: name, Rank: rank, Do: func() { s.say(name) }}
	s.Push(m)
	return m
}

type mortal struct{ dead bool }

func (m *mortal) Dead() bool { return m.dead }

func TestNewsComesBeforeRepliesAndTheOldestFirst(t *testing.T) {
	play(t, "event, later event, reply, request", func(s *script) {
		s.push("request", Work)
		s.push("reply", Reply)
		s.push("event", News)
		s.push("later event", News)
	})
}

func TestAHeldMoveLetsOthersGoFirstButNoTimePass(t *testing.T) {
	play(t, "a, briefly held, b, long held", func(s *script) {
		s.Hold(s.push("long held", News), 200, 0)
		s.Hold(s.push("briefly held", News), 1, 0)
		s.push("a", Work)
		s.push("b", Work)
	})
}

func TestTimeJumpsToTheNextHoldOrTimer(t *testing.T) {
	play(t, "woken at 2s, late at 5s", func(s *script) {
		s.Hold(s.push("late", News), 0, 5*time.Second)
		time.AfterFunc(2*time.Second, func() { s.Post(func() { s.push("woken", Work) }) })
	})
}

func TestReleaseEndsAllHoldsButThePinned(t *testing.T) {
	play(t, "healed, pinned at 1m0s", func(s *script) {
		healed, pinned := s.push("healed", News), s.push("pinned", News)
		healed.Before, pinned.Pinned = []func(){func() { s.say("fault") }}, true
		s.Hold(healed, 0, time.Minute)
		s.Hold(pinned, 0, time.Minute)
		s.Release()
	})
}

func TestAMoveEndsWithItsOwner(t *testing.T) {
	play(t, "crash", func(s *script) {
		m, process := s.push("request", Work), &mortal{}
		m.Owner, m.Before = process, []func(){func() { s.say("crash"); process.dead = true }, func() { s.say("another fault") }}
	})
}

func TestOnlyTheFirstReasonToStopCounts(t *testing.T) {
	first := errors.New("first")
	play(t, "", func(s *script) {
		s.push("never", Work)
		s.Stop(first)
		if s.Stop(errors.New("second")); !errors.Is(s.Err(), first) {
			t.Errorf("the reason is %v", s.Err())
		}
	})
}

func TestACallerThatCannotParkActsAsTheScheduler(t *testing.T) {
	play(t, "inline, queued", func(s *script) {
		s.push("queued", Work)
		go s.Borrow(func() { s.say("inline") })
	})
}

func TestRacingGoroutinesAreAdmittedInOneOrder(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(drawn *rapid.T) {
		names := rapid.SliceOf(rapid.StringMatching(`[a-c]{1,2}`)).Draw(drawn, "names")
		play(t, strings.Join(slices.Sorted(slices.Values(names)), ", "), func(s *script) {
			for _, name := range names {
				go s.Arrive(Arrival{Name: name, Admit: func() { s.push(name, Work) }})
			}
		})
	})
}
