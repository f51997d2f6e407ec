package fault

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// all is every fault that a seed can draw. A seed's dice go down the list, so a new
// fault goes at the end, where it changes no run that leaves it out.
var all = []*Fault{
	lag,
	watchDrop,
	watchExpire,
	resync,
	apiError,
	lostReply,
	conflict,
	slow,
	crash,
	staleReplica,
	drift,
	tamper,
	podFailure,
	platformWebhook,
	outage,
	lateWrite,
	sigterm,
	leaseLoss,
	webhookOutage,
	nodeLoss,
	nodeDrain,
}

// All returns every fault that a seed can draw.
func All() []*Fault { return slices.Clone(all) }

// Types returns the names of those.
func Types() []schedule.Type {
	names := make([]schedule.Type, len(all))
	for i, f := range all {
		names[i] = f.Type
	}
	return names
}

// Defaults returns the names of the faults that every controller has to withstand.
func Defaults() []schedule.Type {
	return slices.DeleteFunc(Types(), func(t schedule.Type) bool { return Of(t).OptIn })
}

// Departures returns every type that a departure may have.
func Departures() []schedule.Type { return append(Types(), schedule.Delay, schedule.Step, Reactor) }

// Of returns the fault of a name. An unknown one is a bug.
func Of(t schedule.Type) *Fault {
	i := slices.IndexFunc(all, func(f *Fault) bool { return f.Type == t })
	if i < 0 {
		panic(fmt.Sprintf("there is no fault %q among %v", t, Types()))
	}
	return all[i]
}

// OddsOf returns those of the named faults, in the order of the list.
func OddsOf(names []schedule.Type) []schedule.Odds {
	var odds []schedule.Odds
	for _, f := range all {
		if slices.Contains(names, f.Type) {
			odds = append(odds, f.Odds)
		}
	}
	return odds
}

// Simpler returns milder forms of a departure, the mildest first.
func Simpler(d schedule.Departure) []schedule.Departure {
	var forms []schedule.Departure
	if d.Type == schedule.Delay {
		forms = append(forms, untimed(d))
	} else if slices.Contains(Types(), d.Type) && Of(d.Type).Mildest != nil {
		forms = append(forms, Of(d.Type).Mildest(d))
	}
	shorter := d
	shorter.For = min(d.For, time.Second)
	return slices.DeleteFunc(append(forms, shorter), func(form schedule.Departure) bool { return form == d })
}
