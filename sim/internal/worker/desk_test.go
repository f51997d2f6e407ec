package worker

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestABorrowerWaitsForTheRunThatAnotherIsMaking(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*visit)
		want []byte
	}{
		"it is lent":     {func(v *visit) { v.lend("key", []byte("run")) }, []byte("run")},
		"its maker dies": {(*visit).end, nil},
	} {
		t.Run(name, func(t *testing.T) {
			g, d, borrowed := NewWithT(t), newDesk(2), make(chan []byte, 1)
			maker := &visit{desk: d}
			g.Expect(maker.borrow("key")).To(BeNil())
			go func() { borrowed <- (&visit{desk: d}).borrow("key") }()
			g.Consistently(borrowed).ShouldNot(Receive())
			c.then(maker)
			g.Expect(<-borrowed).To(Equal(c.want))
		})
	}
}

func TestAnAttemptThatNobodyTookIsLeftToItsShrinker(t *testing.T) {
	g, v := NewWithT(t), &visit{desk: newDesk(1)}
	for range 3 {
		v.offer(&offer{Attempts: make([]sentAttempt, mostHelpers)})
	}
	taken := <-v.attempts
	g.Expect(taken.Withdraw()).To(BeTrue())
	taken.inVain = true
	close(taken.done)
	g.Expect([]bool{v.collect(), v.collect()}).To(Equal([]bool{true, false}))
	g.Expect((<-v.attempts).Withdraw()).To(BeFalse(), "a helper would make it too")
}

func TestOnlyTheEarliestOfEqualFailuresIsShrunk(t *testing.T) {
	one, other, asked := likeness{Key: "one", Reason: "a"}, likeness{Key: "other"}, likeness{Key: "one", Question: true}
	for failFast, want := range map[bool][]bool{false: {false, false, false, true, false}, true: {false, true, false, true, false}} {
		s := &sharing{asker: &asker{}, shrinking: map[likeness]int{}}
		s.FailFast = failFast
		got := []bool{s.toldEarlier(one, 5), s.toldEarlier(other, 6), s.toldEarlier(likeness{Key: "one"}, 4), s.toldEarlier(one, 5), s.toldEarlier(asked, 7)}
		g := NewWithT(t)
		g.Expect(got).To(Equal(want))
		g.Expect(s.closed).To(Equal(failFast))
	}
}
