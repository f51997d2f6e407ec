package fault

import (
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// staleReplica has a new process list from an API server that is behind.
var staleReplica = &Fault{
	Odds: schedule.Odds{
		Type: "stale-replica", OptIn: true, At: schedule.Restart, Chance: 0.8, Uncounted: true, Needs: Crash,
		Draw: func(d *schedule.Dice) schedule.Departure {
			return schedule.Departure{Moves: 1 + d.Below(1<<16), For: d.Duration(time.Second, 20*time.Second)}
		},
	},
	Strike: func(in *Injector, m *world.Move, d *schedule.Departure) {
		if last := pickPast(in.Ledger.History, d); last != nil && m.Process != nil {
			d.Target = nameOfChange(last)
			serveStale(in, m.Process, d, last.Version)
		}
	},
	Tell: func(e *trace.Entry) string {
		if len(e.Behind) == 0 {
			return "it lists from an API server that is up to date"
		}
		return "it lists from an API server that " + phrase.Lacking(e.Behind)
	},
	Lasts:  aMoment,
	Placed: freezeReplica,
}

// pickPast returns the last change that the server has. Half the time that is one
// at which some object was terminating, where there was one.
func pickPast(history []*trace.Change, d *schedule.Departure) *trace.Change {
	if len(history) < 2 {
		return nil
	}
	past := history[:len(history)-1]
	if i := slices.IndexFunc(past, func(c *trace.Change) bool { return nameOfChange(c) == d.Target }); i >= 0 {
		return past[i]
	}
	terminating := slices.DeleteFunc(slices.Clone(past), func(c *trace.Change) bool {
		return c.New == nil || c.New.GetDeletionTimestamp() == nil || c.By.Role == trace.ByCluster
	})
	if d.Moves%2 == 0 && len(terminating) > 0 {
		past = terminating
	}
	return past[len(past)-1-d.Moves/2%len(past)]
}

// WhileTerminating returns the stale-replica whose server has stopped at the n-th last change to a terminating object.
func WhileTerminating(n int, at string, lasting time.Duration) schedule.Departure {
	return schedule.Departure{Type: staleReplica.Type, At: at, Moves: 2 * n, For: lasting}
}

// nameOfChange is the same for the same change in a run that has fewer of the others.
func nameOfChange(c *trace.Change) string {
	return fmt.Sprintf("version %d of %s", c.Ordinal, c.Object)
}

// freezeReplica keeps the cluster as it is now, for the next start before the next Settle.
func freezeReplica(in *Injector, p *Placement) bool {
	version, struck := in.Server.Version(), map[*world.Replica]bool{}
	in.Keep(Effect{
		Until: UntilSettled,
		Offered: func(m *world.Move) Verdict {
			if m.Point.Class.Has(schedule.Restart) && fits(p.Operator, m.Process.Operator) && !struck[m.Process.Replica] {
				struck[m.Process.Replica] = true
				serveStale(in, m.Process, p.Departure(), version)
			}
			return GoOn
		},
		Undo: func() {
			if len(struck) == 0 {
				in.Notice(trace.Miss{Step: p.step})
			}
		},
	})
	return true
}

// serveStale answers the first list of each of the process's informers from the past.
func serveStale(in *Injector, p *world.Process, d *schedule.Departure, version uint64) {
	in.Record(d, &trace.Entry{Actor: p.Name, Version: version, Behind: in.Ledger.Since(version)})
	in.Keep(Effect{Until: ForGood, Offered: func(m *world.Move) Verdict {
		if p.Dead() {
			return Done
		}
		if c := m.Call; m.Process == p && c != nil && c.Reflector != nil {
			c.Instead = append(c.Instead, func() (world.Answer, bool) { return listStale(in, c, d.For, version) })
		}
		return GoOn
	}})
}

func listStale(in *Injector, c *world.Call, lasting time.Duration, version uint64) (world.Answer, bool) {
	switch query := c.Request.Query; {
	case c.Reflector.Listed():
	case query.Get("sendInitialEvents") == "true":
		// A streaming list is never stale, so it fails, and the informer falls back to a plain one.
		return c.Fail(apierrors.NewInternalError(errors.New("this replica cannot stream lists"))), true
	case c.Verb() == "list" && query.Get("resourceVersion") == "0":
		c.Request.AsOf = version
		c.Reflector.Lag(lasting)
		in.Rest.Disturb(time.Now().Add(lasting))
	}
	return world.Answer{}, false
}
