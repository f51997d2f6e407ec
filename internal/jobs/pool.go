package jobs

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reconsim/reconsim/reports"
)

// fewestShared is the fewest runs that are worth the start of another worker.
const fewestShared = 8

// A pool is a queue of spans, and the slots whose workers empty it.
type pool struct {
	options Options
	console *console

	mu      sync.Mutex
	queue   []span
	tallies []*tally
}

func newPool(options Options, tallies []*tally) *pool {
	p := &pool{options: options, tallies: tallies}
	total := 0
	for _, t := range tallies {
		total += t.share.Runs
		parts := max(1, min(options.Jobs, t.share.Runs/fewestShared))
		for i := range min(parts, t.share.Runs) {
			p.queue = append(p.queue, t.share.part(i, parts))
		}
	}
	p.console = newConsole(options.Stderr, total)
	return p
}

func (p *pool) slots() int { return min(p.options.Jobs, len(p.queue)) }

// fillSlot keeps one worker busy, and replaces it when it dies or has grown.
func (p *pool) fillSlot(ctx context.Context) error {
	for p.pending() && ctx.Err() == nil {
		w, err := startWorker(ctx, p.options, p.console)
		if err != nil {
			return err
		}
		err = p.feed(ctx, w)
		w.stop()
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pool) feed(ctx context.Context, w *worker) error {
	for size := newSizer(); !size.spent() && ctx.Err() == nil; {
		batch, ok := p.take(size.next())
		if !ok {
			return nil
		}
		result, died := w.run(batch, p.tallies[batch.Campaign].Name)
		switch {
		case died != nil && ctx.Err() != nil:
			return ctx.Err()
		case died != nil:
			p.bury(batch, died)
			return nil
		case result.Error != "":
			return errors.New(result.Error)
		}
		if gaveUp := p.record(batch, result.report()); gaveUp {
			return nil // A run that hung may still hold the worker's processor.
		}
		size.observe(batch.Runs, result.Before, result.After)
	}
	return nil
}

func (p *pool) pending() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.queue) > 0
}

// take returns about so many runs. It takes more rather than leave a scrap, and
// fewer rather than leave the other workers idle at the end.
func (p *pool) take(runs int) (batch span, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) == 0 {
		return span{}, false
	}
	runs = min(runs, max(firstBatch, p.left()/p.options.Jobs))
	if p.queue[0].Runs <= runs+min(runs, firstBatch) {
		batch, p.queue = p.queue[0], p.queue[1:]
		return batch, true
	}
	batch, p.queue[0] = p.queue[0].cut(runs)
	return batch, true
}

func (p *pool) left() (runs int) {
	for _, s := range p.queue {
		runs += s.Runs
	}
	return runs
}

// record takes a batch's report. If the batch gave up, as after a hang, so would the others.
func (p *pool) record(batch span, part *reports.Report) (gaveUp bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	part.Seed = batch.Seed
	gaveUp = part.Runs < batch.Runs && len(part.Unfinished) > 0
	p.add(batch.Campaign, part)
	if gaveUp {
		p.stop(batch.Campaign)
	}
	return gaveUp
}

// bury records a worker's death, and queues the seeds that it took along.
func (p *pool) bury(batch span, d *death) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch first := p.tallies[batch.Campaign].share.Seed; {
	case d.seed != 0:
		p.requeue(batch.around(d.seed))
		p.add(batch.Campaign, d.inRun())
	case !batch.retried:
		batch.retried = true
		p.requeue(batch)
		p.add(batch.Campaign, d.beforeRuns(first))
	default:
		// Every batch starts with the same undisturbed runs, so none can get further.
		p.stop(batch.Campaign)
	}
}

func (p *pool) add(campaign int, part *reports.Report) {
	p.console.found(campaign, part.Findings)
	p.tallies[campaign].add(part)
	if p.options.FailFast && len(part.Findings) > 0 {
		p.stop(campaign)
	}
}

func (p *pool) requeue(spans ...span) {
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.Runs == 0 || p.tallies[s.Campaign].stopped })
	p.queue = append(spans, p.queue...)
}

func (p *pool) stop(campaign int) {
	p.tallies[campaign].stopped = true
	p.queue = slices.DeleteFunc(p.queue, func(s span) bool { return s.Campaign == campaign })
}
