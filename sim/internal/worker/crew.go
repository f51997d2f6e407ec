package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A Search is a campaign that plans as it goes. It sends errands of type E, whose results
// are of type R. Both travel as JSON. A result must depend on its errand alone.
type Search[E, R any] struct {
	campaign.Options
	// Steps tell the search from others in the same test, and warm its workers. With none, those share no runs.
	Steps []*step.Step
	// Many is set if the errands are worth every worker, however few Options.Runs are.
	Many    bool
	Perform func(*campaign.Campaign, E) R
	Lead    func(*Crew[E, R]) (*reports.Report, error)
}

// Run is [Explore] for a search.
func (s Search[E, R]) Run(ctx context.Context, test string) (*reports.Report, error) {
	return choose(ctx, test, s.Options, s.Steps, ways{alone: s.alone, share: s.share, serve: s.serve})
}

func (s Search[E, R]) alone(ctx context.Context) (*reports.Report, error) {
	c, err := campaign.Open(ctx, s.Options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	ctx, cancel := budget.ForBeginning(ctx)
	defer cancel()
	return s.Lead(&Crew[E, R]{ctx: ctx, sum: newSum(s.Options), ahead: 1, own: func(o *Order[E, R]) {
		o.answer = &answer{}
		o.answer.Report, o.answer.Last, o.err = c.Part(&reports.Report{}, func() { o.result = s.perform(c, o.errand()) })
	}})
}

// perform counts an errand as one run, since a warning that must hold in every run has to hold in every errand.
func (s Search[E, R]) perform(c *campaign.Campaign, errand E) R {
	defer func() { c.Report.Runs = 1 }()
	return s.Perform(c, errand)
}

func (s Search[E, R]) serve(ctx context.Context, session *jobs.Session) error {
	c, err := campaign.Open(ctx, s.Options)
	if err != nil {
		return err
	}
	return serve(session, c, s.Steps, func(sent []byte) []byte {
		var errand E
		must(json.Unmarshal(sent, &errand))
		return encode(s.perform(c, errand))
	})
}

// aheadOfEach is how many errands wait for each further worker, which one long errand would otherwise leave idle.
const aheadOfEach = 8

func (s Search[E, R]) share(ctx context.Context, job jobs.Job) (*reports.Report, error) {
	ctx, cancel := budget.ForBeginning(ctx)
	defer cancel()
	size := job.Size()
	if !s.Many {
		size = wanted(s.Options, size)
	}
	crew := &Crew[E, R]{ctx: ctx, sum: newSum(s.Options), ahead: 1 + aheadOfEach*(size-1), orders: make(chan *Order[E, R], aheadOfEach*(size+1))}
	var workers sync.WaitGroup
	a := newAsker(s.Options, nil, size)
	if s.Steps == nil {
		a.workers = 0
	}
	for n := range size {
		workers.Go(func() {
			slot := job.Take(ctx)
			if slot != nil {
				defer slot.Release()
			}
			if slot != nil && n > 0 {
				a.warm(slot)
			}
			crew.feed(slot, a)
		})
	}
	defer workers.Wait()
	defer close(crew.orders)
	defer crew.dismissed.Store(true)
	return s.Lead(crew)
}

// A Crew does errands, in workers or in this process. Only the order in which they are collected shows in its report.
type Crew[E, R any] struct {
	// ctx ends once no further errand is to be begun.
	ctx   context.Context
	ahead int
	// Of own and orders, one is nil.
	own       func(*Order[E, R])
	orders    chan *Order[E, R]
	dismissed atomic.Bool

	mu  sync.Mutex
	sum sum
	err error
}

// An Order is an errand that has been placed.
type Order[E, R any] struct {
	claim
	errand func() E
	answer *answer
	result R
	err    error
}

// A claim is on work that is either done by a worker or taken back.
type claim struct {
	taken atomic.Bool
	done  chan struct{}
}

func newClaim() claim { return claim{done: make(chan struct{})} }

// Withdraw takes the work back, and reports whether it had not been begun.
func (c *claim) Withdraw() bool { return !c.taken.Swap(true) }

// Ahead returns how many orders are worth having placed at a time.
func (c *Crew[E, R]) Ahead() int { return c.ahead }

// Place orders an errand, which is asked for on any goroutine when it is about to be begun.
func (c *Crew[E, R]) Place(errand func() E) *Order[E, R] {
	o := &Order[E, R]{claim: newClaim(), errand: errand}
	if c.own == nil {
		c.orders <- o
	}
	return o
}

// Await waits for an order. The result is not whole if the errand was cut short, or killed its worker.
func (c *Crew[E, R]) Await(o *Order[E, R]) (result R, whole bool) {
	if c.own != nil {
		c.own(o)
	} else {
		<-o.done
	}
	return o.result, o.err == nil && !o.answer.Last && len(o.answer.Report.Findings) == 0
}

// Collect is Await, and adds the order's runs to the report.
func (c *Crew[E, R]) Collect(o *Order[E, R]) (result R, whole bool) {
	result, whole = c.Await(o)
	c.mu.Lock()
	defer c.mu.Unlock()
	if o.err != nil {
		if c.sum.over = true; c.ctx.Err() == nil {
			c.err = o.err
		}
		return result, false
	}
	o.answer.Report.Seed += uint64(c.sum.report.Runs) // Parts must not seem to share a seed.
	c.sum.add(c.sum.turn, o.answer)
	return result, whole
}

// Over reports whether no further errand is to be placed.
func (c *Crew[E, R]) Over() bool { return c.sum.over || c.ctx.Err() != nil }

// Err says why the time for errands is over, or is nil.
func (c *Crew[E, R]) Err() error { return c.ctx.Err() }

// Report returns that of the errands so far, whose only findings are workers' deaths.
func (c *Crew[E, R]) Report() (*reports.Report, error) { return c.sum.report, c.err }

// feed keeps one worker busy. The slot is nil if the campaign's context has ended.
func (c *Crew[E, R]) feed(slot *jobs.Slot, a *asker) {
	for o := c.next(slot, a); o != nil; o = c.next(slot, a) {
		if c.dismissed.Load() || !o.Withdraw() {
			continue
		}
		if o.err = c.ctx.Err(); o.err == nil {
			c.mu.Lock()
			told := c.sum.told
			c.mu.Unlock()
			o.answer, o.err = a.ask(slot, task{Told: told, Errand: encode(o.errand())}, nil)
		}
		if o.err == nil && o.answer.Result != nil {
			must(json.Unmarshal(o.answer.Result, &o.result))
		}
		close(o.done)
	}
}

// next returns the next order, or nil after the last. While there is none, the worker helps others to shrink.
func (c *Crew[E, R]) next(slot *jobs.Slot, a *asker) *Order[E, R] {
	for slot != nil {
		select {
		case o := <-c.orders:
			return o
		default:
		}
		select {
		case o := <-c.orders:
			return o
		case offered := <-a.desk.attempts:
			offered.help(slot, a)
		}
	}
	return <-c.orders
}

func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	must(err)
	return data
}

func must(err error) {
	if err != nil {
		panic(fmt.Sprintf("an errand or its result does not travel as JSON: %v", err))
	}
}
