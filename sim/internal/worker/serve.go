package worker

import (
	"context"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// serve answers tasks until one comes that is another campaign's. It leaves one that gives an error unanswered.
func serve(ctx context.Context, session *jobs.Session, options campaign.Options, steps []*step.Step) error {
	options.Progress = nil // the parent reports it
	c, err := campaign.OpenWritten(ctx, options, steps)
	if err != nil {
		return err
	}
	defer c.Close()
	for t := new(task); session.Next(t); t = new(task) {
		c.Seed, c.Setup.Watch = t.Seed, nil
		if t.Watch != nil {
			c.Setup.Watch = (&watcher{watch: t.Watch, campaign: c, steps: steps, note: session.Note}).see
		}
		a, err := perform(c, t, steps)
		if err != nil {
			return err
		}
		session.Answer(a)
	}
	return nil
}

func perform(c *campaign.Campaign, t *task, steps []*step.Step) (*answer, error) {
	var begun answer
	part, last, err := c.Part(&t.Told, func() {
		switch {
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
	a.Draw, a.Last = begun.Draw, last
	return a, nil
}
