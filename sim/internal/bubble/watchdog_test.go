package bubble

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestVerdicts(t *testing.T) {
	const none = Cause(-1)
	for name, c := range map[string]struct {
		cause      Cause
		othersWork bool
		// Between two of the 1,000 looks, so much processor time and virtual time go by.
		used, virtual time.Duration
		want          Cause
	}{
		"a loop that never waits":                         {cause: Busy, used: lookEvery, want: Busy},
		"a loop that sleeps in each cycle":                {cause: Busy, used: lookEvery / 2, virtual: time.Second, want: none},
		"a long computation on a crowded machine":         {cause: Busy, used: lookEvery / 20, want: none},
		"timers that go on under a blocked scheduler":     {cause: Busy, used: 2 * lookEvery, virtual: time.Hour, want: Endless},
		"a mutex that nobody will unlock":                 {cause: Mutex, want: Mutex},
		"a mutex whose holder lacks a processor":          {cause: Mutex, othersWork: true, used: lookEvery / 20, want: none},
		"a mutex, beside another test that computes":      {cause: Mutex, othersWork: true, used: lookEvery, want: Mutex},
		"a socket that is read briefly in every cycle":    {cause: Network, virtual: time.Second, want: none},
		"a child process that never ends":                 {cause: System, want: System},
		"a channel from outside on which nobody can send": {cause: Outside, want: Outside},
	} {
		t.Run(name, func(t *testing.T) {
			var s standstill
			got := none
			for i := time.Duration(0); i < 1000 && got == none; i++ {
				clock := func() time.Time { return time.Time{}.Add(i * c.virtual) }
				if hang := s.judge(look{Hang{Cause: c.cause}, c.othersWork, i * c.used}, clock); hang != nil {
					got = hang.Cause
				}
			}
			NewWithT(t).Expect(got).To(Equal(c.want))
		})
	}
}

func TestTheClockOfAWorkingBubbleIsReadFromOutside(t *testing.T) {
	var inside atomic.Pointer[Bubble]
	var enough atomic.Bool
	go func() {
		defer enough.Store(true)
		for inside.Load() == nil {
			time.Sleep(time.Millisecond)
		}
		for b, first := inside.Load(), inside.Load().clock(); b.clock().Sub(first) < time.Minute; {
			time.Sleep(time.Millisecond)
		}
	}()
	hang := Run(nil, func(b *Bubble) {
		for inside.Store(b); !enough.Load(); {
			time.Sleep(10 * time.Millisecond)
		}
	}, func() {})
	if hang != nil {
		t.Error(hang)
	}
}

func TestAHungBubbleIsNamedAndReleased(t *testing.T) {
	var lock sync.Mutex
	var ended atomic.Bool
	hang := Run(nil, func(*Bubble) {
		defer ended.Store(true)
		lock.Lock()
		defer lock.Unlock()
		func() { lock.Lock() }()
	}, lock.Unlock)
	g := NewWithT(t)
	g.Expect(hang).To(MatchError(MatchRegexp(`watchdog_test.go:\d+\) waits for a mutex`)))
	g.Eventually(ended.Load, time.Hour).Should(BeTrue())
}
