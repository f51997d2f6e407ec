package hunt

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
)

// longestRound bounds the runs that the shares are of, for a budget in time.
const longestRound = 2000

// mostNamed is how many of the things that a sweep left out the report names.
const mostNamed = 20

// A sweep is a list of things to try once each.
type sweep struct {
	// name is what it counts, in the plural.
	name string
	// share is the part of the budget, in hundredths, that it may use before the next has its turn.
	share int
	jobs  []job
	done  int
	// failed names the jobs that could not be carried out.
	failed []string
}

type job struct {
	name string
	do   func()
}

func (s *sweep) add(name string, do func()) { s.jobs = append(s.jobs, job{name, do}) }

// skip takes the job under way out of what is covered.
func (s *sweep) skip(why string) { s.failed = append(s.failed, s.jobs[s.done].name+" ("+why+")") }

type sweeps struct {
	lifecycles, fields, neighbours, disturbances, values, writes, reads, liveReads, races, deletions sweep
}

func newSweeps() sweeps {
	return sweeps{
		lifecycles:   sweep{name: "lifecycles", share: 8},
		fields:       sweep{name: "fields", share: 30},
		neighbours:   sweep{name: "neighbours", share: 12},
		disturbances: sweep{name: "disturbances", share: 10},
		values:       sweep{name: "further values", share: 12},
		writes:       sweep{name: "writes", share: 12},
		reads:        sweep{name: "cached reads", share: 5},
		liveReads:    sweep{name: "live reads", share: 2},
		races:        sweep{name: "races", share: 4},
		deletions:    sweep{name: "deletions after an edit", share: 5},
	}
}

func (s *sweeps) inOrder() []*sweep {
	return []*sweep{&s.lifecycles, &s.fields, &s.neighbours, &s.disturbances, &s.values, &s.writes, &s.reads, &s.liveReads, &s.races, &s.deletions}
}

// sweep gives each sweep its turn, again and again, until all are done or the budget is spent.
func (h *hunt) sweep() {
	unfinished := func(s *sweep) bool { return s.done < len(s.jobs) }
	for !h.over() && slices.ContainsFunc(h.sweeps.inOrder(), unfinished) {
		for _, s := range h.sweeps.inOrder() {
			for end := h.spent() + min(h.Runs, longestRound)*s.share/100; unfinished(s) && h.spent() <= end && !h.over(); {
				if s.jobs[s.done].do(); h.Lab.Halted() == nil {
					s.done++
				}
			}
		}
	}
}

func (s *sweeps) coverage() (all []reports.Coverage) {
	for _, one := range s.inOrder() {
		if len(one.jobs) == 0 {
			continue
		}
		left := slices.Clone(one.failed)
		for _, j := range one.jobs[one.done:] {
			left = append(left, j.name)
		}
		left = slices.Compact(left)
		all = append(all, reports.Coverage{Name: one.name, Tried: one.done - len(one.failed), Total: len(one.jobs), LeftOut: left[:min(len(left), mostNamed)]})
	}
	return all
}
