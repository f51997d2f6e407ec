package hunt

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// longestRound bounds the runs that the shares are of, so that a hunt which is cut short has reached every sweep.
const longestRound = 400

// mostNamed is how many of the things that a sweep left out the report names.
const mostNamed = 20

// A sweep is a list of things to try once each.
type sweep struct {
	// name is what it counts, in the plural.
	name string
	// share is the part of the budget, in hundredths, that it may use before the next has its turn.
	share int
	jobs  []*job
	done  int
}

type job struct {
	name string
	// errand is nil for a job that makes no run.
	errand func() errand
	// then plans on from the result. It may be nil.
	then func(*job, result)
	// waits is set if the errand depends on the jobs before it, or those after it on its result.
	waits bool
	// common is set if every shard does the job, and uncounted if another one reports it.
	common, uncounted bool
	// failed says why it could not be carried out.
	failed string

	// sent and order are there from when the job is placed until it is done.
	sent  errand
	order *order
}

func fixed(name string, e errand) *job { return &job{name: name, errand: func() errand { return e }} }

// add leaves a job out if every shard plans it, and it falls to another.
func (h *hunt) add(s *sweep, j *job) {
	if shard := h.Shard; shard != nil && !h.sweeps.inOwnJob {
		j.uncounted = int(schedule.Hash(0, j.name)%uint64(shard.Count)) != shard.Index-1
	}
	if !j.uncounted || j.common {
		s.jobs = append(s.jobs, j)
	}
}

// each adds a job for each trial, which is to make it with no faults.
func (h *hunt) each(s *sweep, trials ...trial) {
	for _, t := range trials {
		h.add(s, fixed(t.Doing, errand{Action: plainly, Trials: []trial{t}}))
	}
}

type sweeps struct {
	lifecycles, upgrades, fields, neighbours, disturbances, values, writes, reads, liveReads, races, deletions sweep
	// inOwnJob is set while the hunt plans on from a job that no other shard does.
	inOwnJob bool
}

func newSweeps() sweeps {
	return sweeps{
		lifecycles:   sweep{name: "lifecycles", share: 8},
		upgrades:     sweep{name: "upgrades", share: 100},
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
	return []*sweep{&s.lifecycles, &s.upgrades, &s.fields, &s.neighbours, &s.disturbances, &s.values, &s.writes, &s.reads, &s.liveReads, &s.races, &s.deletions}
}

// sweep gives each sweep its turn, again and again, until all are done or the budget is spent.
func (h *hunt) sweep() {
	unfinished := func(s *sweep) bool { return s.done < len(s.jobs) }
	for !h.over() && slices.ContainsFunc(h.sweeps.inOrder(), unfinished) {
		for _, s := range h.sweeps.inOrder() {
			h.turn(s, h.spent+min(h.Runs, longestRound)*s.share/100)
		}
	}
}

// turn does a sweep's jobs in order, until more than end has been spent. Workers begin later ones meanwhile.
func (h *hunt) turn(s *sweep, end int) {
	for s.done < len(s.jobs) && h.spent <= end && !h.over() {
		h.placeAhead(s.jobs[s.done:])
		if h.finish(s.jobs[s.done]) || !h.crew.Over() {
			s.done++
		}
	}
	for _, j := range s.jobs[s.done:] {
		if j.order != nil && j.order.Withdraw() {
			j.order = nil
		}
	}
}

func (h *hunt) placeAhead(jobs []*job) {
	for i, j := range jobs[:min(len(jobs), h.crew.Ahead())] {
		if i > 0 && (j.waits || jobs[0].waits) {
			return
		}
		if j.order == nil && j.errand != nil {
			j.sent = j.errand()
			j.order = h.place(j.sent)
		}
	}
}

// finish reports whether the job came to its end.
func (h *hunt) finish(j *job) bool {
	if j.order == nil {
		return true
	}
	r, whole := h.collect(j.order)
	if h.sweeps.inOwnJob = !j.common; whole && j.then != nil {
		j.then(j, r)
	}
	j.errand, j.then, j.sent, j.order = nil, nil, errand{}, nil
	return whole
}

func (s *sweeps) coverage() (all []reports.Coverage) {
	for _, one := range s.inOrder() {
		c := reports.Coverage{Name: one.name}
		leave := func(name string) {
			if len(c.LeftOut) < mostNamed && !slices.Contains(c.LeftOut, name) {
				c.LeftOut = append(c.LeftOut, name)
			}
		}
		for i, j := range one.jobs {
			switch {
			case j.uncounted:
				continue
			case i >= one.done:
				leave(j.name)
			case j.failed != "":
				leave(j.name + " (" + j.failed + ")")
			default:
				c.Tried++
			}
			c.Total++
		}
		if c.Total > 0 {
			all = append(all, c)
		}
	}
	return all
}
