package worker

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/search"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// fewestShared is the fewest runs that are worth the start of another worker.
const fewestShared = 8

// A sharing is the parent's side of a campaign.
type sharing struct {
	*asker

	mu sync.Mutex
	// next gives the search's plans. It is nil until the undisturbed runs have been made.
	next func() (plan.Plan, bool)
	// given counts the plans that were handed out. No more are once closed is set.
	given  int
	closed bool
	sum    sum
	// shrinking holds the first place at which each failure is being shrunk, or was.
	shrinking map[likeness]int
	// feeding counts the workers that may yet be given a plan.
	feeding int
}

// share has the job's workers make a campaign.
func share(ctx context.Context, job jobs.Job, options campaign.Options, steps []*step.Step) (*reports.Report, error) {
	size := wanted(options, job.Size())
	feeding, allFed := context.WithCancel(ctx)
	defer allFed()
	s := &sharing{asker: newAsker(options, steps, size), sum: newSum(options), shrinking: map[likeness]int{}}
	begun, stopSearch := make(chan struct{}), func() {}
	begin := sync.OnceFunc(func() { close(begun) })
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	var (
		workers errgroup.Group
		first   sync.Mutex
	)
	for range size {
		workers.Go(func() (err error) {
			slot := job.Take(waiting)
			if slot == nil {
				return nil
			}
			defer slot.Release()
			s.join()
			defer s.helpUntil(feeding.Done(), slot)
			defer s.leave(allFed)
			defer stopWaiting() // there is no plan left for those that still wait
			if first.TryLock() {
				stopSearch, err = s.begin(slot)
				begin()
			} else {
				s.warm(slot)
				s.helpUntil(begun, slot)
			}
			if err != nil {
				return err
			}
			return s.feed(ctx, slot)
		})
	}
	err := workers.Wait()
	stopSearch()
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	return s.sum.conclude(ctx.Err() != nil), nil
}

func wanted(options campaign.Options, slots int) int {
	if options.Replay != nil {
		return 1
	}
	return max(1, min(slots, options.Runs/fewestShared))
}

// begin has the undisturbed runs made, and starts the search from what they show.
func (s *sharing) begin(slot *jobs.Slot) (stopSearch func(), err error) {
	a, err := s.ask(slot, task{}, nil)
	if err != nil {
		return func() {}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next, stopSearch = iter.Pull(search.Plans(search.Space{Steps: s.steps, Draw: a.Draw, Seed: s.Seed, Runs: s.Runs}))
	s.closed = s.sum.add(0, a) || s.closed || s.Replay != nil
	return stopSearch, nil
}

// feed keeps one worker busy.
func (s *sharing) feed(ctx context.Context, slot *jobs.Slot) error {
	for ctx.Err() == nil {
		t, place, ok := s.take()
		if !ok {
			return nil
		}
		a, err := s.ask(slot, t, func(o *offer) bool { return s.toldEarlier(o.Wanted, place) })
		if err != nil {
			return err
		}
		a.Report.Seed = t.Plan.Seed
		s.mu.Lock()
		s.closed = s.sum.add(place, a) || s.closed
		s.mu.Unlock()
	}
	return nil
}

// take returns the next task, and its place among the campaign's.
func (s *sharing) take() (t task, place int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.next == nil {
		return t, 0, false
	}
	p, ok := s.next()
	if !ok {
		return t, 0, false
	}
	told := s.sum.told
	if s.Progress != nil {
		s.Progress(p.Seed, s.given, len(told.Findings))
	}
	s.given++
	return task{Plan: send(p, s.steps), Told: told}, s.given, true
}

// toldEarlier hears that the task at a place is shrinking a failure, and reports whether an earlier one has its story.
func (s *sharing) toldEarlier(wanted likeness, place int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wanted.Reason = ""; s.FailFast && !wanted.Question {
		wanted.Key, s.closed = "", true // Only the first finding is reported.
	}
	if first, ok := s.shrinking[wanted]; ok && first < place {
		return true
	}
	s.shrinking[wanted] = place
	return false
}

func (s *sharing) join() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.feeding++
}

// leave ends the handing out of plans. The last worker to leave calls allFed.
func (s *sharing) leave(allFed func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.feeding, s.closed = s.feeding-1, true; s.feeding == 0 {
		allFed()
	}
}

// helpUntil has a worker with no plan make the attempts of those that shrink.
func (s *sharing) helpUntil(done <-chan struct{}, slot *jobs.Slot) {
	for {
		select {
		case <-done:
			return
		case offered := <-s.desk.attempts:
			offered.help(slot, s.asker)
		}
	}
}
