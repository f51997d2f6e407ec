package worker

import (
	"errors"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/search"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// serve answers tasks until one comes that is another campaign's. It leaves one that gives an error unanswered.
// A campaign that has a way to do errands makes its own steps, and these are only to warm it.
func serve(session *jobs.Session, c *campaign.Campaign, steps []*step.Step, errand func([]byte) []byte) error {
	defer c.Close()
	c.Progress = nil // the parent reports it
	warming := steps
	if errand != nil {
		steps = nil
	}
	for t := new(task); session.Next(t); t = new(task) {
		c.Seed, c.Repeats, c.Setup.Watch, c.Lab.Commons, c.Helpers = t.Seed, t.Repeats, nil, nil, nil
		others := &peers{session: session, steps: steps, helpers: min(t.Workers-1, mostHelpers)}
		if t.Workers > 0 {
			c.Lab.Commons = others
		}
		if t.Workers > 1 {
			c.Helpers = others
		}
		if t.Warm {
			c.Lab.Warm(warming)
		}
		if t.Watch != nil {
			c.Setup.Watch = (&watcher{watch: t.Watch, campaign: c, steps: steps, note: session.Note}).see
		}
		a, err := perform(c, t, steps, errand)
		if err != nil {
			return err
		}
		if compat.HasFailed(served) {
			return errors.New("the test failed in a worker, as by t.Errorf, which only its own process can report")
		}
		session.Answer(a)
	}
	return nil
}

func perform(c *campaign.Campaign, t *task, steps []*step.Step, errand func([]byte) []byte) (*answer, error) {
	var begun answer
	part, last, err := c.Part(&t.Told, func() {
		switch {
		case t.Idle:
		case t.Attempt != nil:
			p := t.Plan.among(steps)
			o := search.Attempt{Plan: p, Depth: t.Attempt.Depth}.Make(c.Lab)
			begun.InVain = t.Attempt.inVain(o) && o.Plan.Inline == p.Inline
		case t.Errand != nil:
			begun.Result = errand(t.Errand)
		case t.Plan == nil && c.Replay != nil:
			c.Explore(steps)
		case t.Plan == nil:
			begun.Draw = c.Begin(steps)
		case t.Alone:
			c.Lab.Run(t.Plan.among(steps))
		default:
			c.Try(t.Plan.among(steps))
		}
	})
	if err != nil {
		return nil, err
	}
	a := answerOf(part)
	a.Draw, a.Result, a.InVain, a.Last = begun.Draw, begun.Result, begun.InVain, last
	return a, nil
}
