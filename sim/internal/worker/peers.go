package worker

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/search"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A question is what a worker asks the parent during a task. An empty one is about the next attempt that it has offered.
type question struct {
	// Borrow and Lend are keys of undisturbed runs, and Run is the one that is lent.
	Borrow, Lend string
	Run          []byte
	Offer        *offer
}

type reply struct {
	Run              []byte
	InVain, Needless bool
}

// An offer holds the attempts that a shrinker is likely to come to.
type offer struct {
	Wanted   likeness
	Attempts []sentAttempt
}

type sentAttempt struct {
	Plan  *sentPlan
	Depth search.Depth
}

// A wish says how to judge an attempt.
type wish struct {
	Depth  search.Depth
	Wanted likeness
}

// A likeness is the same for failures that the shrinker takes for one. Its texts are quoted, since JSON mends those that are not UTF-8.
type likeness struct {
	Question    bool
	Key, Reason string
}

func likenessOf(f *check.Failure) likeness {
	return likeness{f.Question, fmt.Sprintf("%q", f.Key()), fmt.Sprintf("%q", f.Reason)}
}

// inVain reports whether a run came to a conclusion, and that is not the wanted one.
func (w *wish) inVain(o *check.Outcome) bool {
	return o.Unfinished == nil && !slices.ContainsFunc(append(slices.Clip(o.Questions), o.Failure), func(f *check.Failure) bool {
		return f != nil && likenessOf(f) == w.Wanted
	})
}

// peers are the campaign's other workers, as one task sees them.
type peers struct {
	session *jobs.Session
	steps   []*step.Step
	helpers int
	// needless is the parent's word on the last offer.
	needless bool
}

func (p *peers) ask(q question) (r reply) {
	p.session.Ask(q, &r)
	return r
}

func (p *peers) Borrow(key string) []byte    { return p.ask(question{Borrow: key}).Run }
func (p *peers) Lend(key string, run []byte) { p.ask(question{Lend: key, Run: run}) }
func (p *peers) Count() int                  { return p.helpers }
func (p *peers) Needless() bool              { return p.needless }
func (p *peers) InVain() bool                { return p.ask(question{}).InVain }

func (p *peers) Offer(wanted *check.Failure, attempts []search.Attempt) {
	o := &offer{Wanted: likenessOf(wanted)}
	for _, a := range attempts {
		o.Attempts = append(o.Attempts, sentAttempt{send(a.Plan, p.steps), a.Depth})
	}
	p.needless = p.ask(question{Offer: o}).Needless
}
