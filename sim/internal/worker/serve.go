package worker

import (
	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// serve answers tasks until one comes that is another campaign's. It leaves one that gives an error unanswered.
// A campaign has steps, or else a way to do errands.
func serve(session *jobs.Session, c *campaign.Campaign, steps []*step.Step, errand func([]byte) []byte) error {
	defer c.Close()
	c.Progress = nil // the parent reports it
	for t := new(task); session.Next(t); t = new(task) {
		c.Seed, c.Repeats, c.Setup.Watch = t.Seed, t.Repeats, nil
		if t.Watch != nil {
			c.Setup.Watch = (&watcher{watch: t.Watch, campaign: c, steps: steps, note: session.Note}).see
		}
		a, err := perform(c, t, steps, errand)
		if err != nil {
			return err
		}
		session.Answer(a)
	}
	return nil
}

func perform(c *campaign.Campaign, t *task, steps []*step.Step, errand func([]byte) []byte) (*answer, error) {
	var begun answer
	part, last, err := c.Part(&t.Told, func() {
		switch {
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
	a.Draw, a.Result, a.Last = begun.Draw, begun.Result, last
	return a, nil
}
