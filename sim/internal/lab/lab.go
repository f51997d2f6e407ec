package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"strconv"

	"k8s.io/utils/lru"

	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/plan"
)

// A Lab makes runs in one setup.
type Lab struct {
	// Seed is the one that repeats the undisturbed runs, for messages.
	Seed uint64
	// Notes say how the runs were limited.
	Notes []string
	// Commons is nil unless other processes make runs of the same campaign.
	Commons Commons

	ctx   context.Context
	setup *engine.Setup
	// inline is set once an operator has been seen to hold a mutex across a request.
	inline bool
	// candid is set while a failed Gomega assertion is to reach the test.
	candid bool
	// warm is set once the lab has made a run.
	warm bool
	halt *check.Outcome
	bill *Bill

	baselines, recalled *lru.Cache

	witness   *witness
	collector collector
	undo      []func()
}

// turn is held by the lab that is open.
var turn = make(chan struct{}, 1)

// Open waits for its turn, and readies the process for runs. If ctx ends first, the lab has halted.
func Open(ctx context.Context, setup *engine.Setup) (*Lab, error) {
	if compat.InBubble() {
		return nil, errors.New("a campaign cannot start inside a run or another synctest bubble; start it from the test itself")
	}
	l := &Lab{ctx: ctx, setup: setup, baselines: lru.New(rememberedBaselines), recalled: lru.New(rememberedRuns), bill: &Bill{}}
	select {
	case turn <- struct{}{}:
	case <-ctx.Done():
		l.halt = &check.Outcome{Unfinished: ctx.Err()}
		return l, nil
	}
	restore, err := host.Prepare()
	if err != nil {
		<-turn
		return nil, err
	}
	l.witness = callWitness()
	l.undo = []func(){addBallast(), pauseMemoryProfile(), l.collector.restore, restore, l.witness.dismiss, func() { <-turn }}
	return l, nil
}

// Close gives the process back. It may be called again.
func (l *Lab) Close() {
	for _, undo := range l.undo {
		undo()
	}
	l.undo = nil
}

// Halted returns the run after which the lab makes no more, or nil. It is unfinished,
// with a *bubble.Hang or else with the error of the lab's context.
func (l *Lab) Halted() *check.Outcome { return l.halt }

// Rules returns the user's.
func (l *Lab) Rules() check.Rules { return l.setup.Rules }

// Run makes one run, judged only by itself. Once the lab has halted, every outcome is unfinished.
func (l *Lab) Run(p plan.Plan) *check.Outcome { return l.run(p, nil) }

func (l *Lab) run(p plan.Plan, yardstick *check.Yardstick) *check.Outcome {
	if l.halt != nil {
		return &check.Outcome{Plan: p, Unfinished: l.halt.Unfinished}
	}
	p.Inline = p.Inline || l.inline
	o := l.make(p, yardstick)
	switch hang := (*bubble.Hang)(nil); {
	case l.ctx.Err() != nil:
		l.halt = &check.Outcome{Plan: p, Unfinished: l.ctx.Err()}
		return l.halt
	case !errors.As(o.Unfinished, &hang):
	case hang.Cause == bubble.Mutex && !p.Inline:
		l.inline = true
		l.Notes = append(l.Notes, fmt.Sprintf("%s waited for a mutex that was held across a request. From then on requests were answered inline, "+
			"so fewer schedules and faults were tried. `reconsim test` has no such limit.", cmp.Or(hang.Goroutine.UserFrame(), "A library")))
		return l.run(p, yardstick)
	default:
		l.halt = o
	}
	return o
}

// SeedOf returns the seed that repeats a run. Every campaign makes the undisturbed ones.
func (l *Lab) SeedOf(p plan.Plan) uint64 {
	if p.Undisturbed {
		return l.Seed
	}
	return p.Seed
}

func (l *Lab) make(p plan.Plan, yardstick *check.Yardstick) (o *check.Outcome) {
	l.bill.Runs, l.warm = l.bill.Runs+1, true
	follow := l.collector.adjust()
	l.witness.tell(l.SeedOf(p))
	assertion := l.catchAssertions(p, func() {
		// If an operator kills the process, the traceback shows this label.
		pprof.Do(l.ctx, pprof.Labels("reconsim seed", strconv.FormatUint(l.SeedOf(p), 10)), func(ctx context.Context) {
			o = engine.Run(ctx, l.setup, p, yardstick, follow)
		})
	})
	blame(o, assertion)
	return o
}
