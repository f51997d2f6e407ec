package check

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Downtime asks about a Service that loses its ready Pods for a while, which no end state shows.
// An operator may have to stop everything, or leave a failover to people, so this is always a question.
const Downtime Name = "downtime"

var downtime = &Check{Name: Downtime, OptIn: true, AtEnd: noteDips, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	if len(o.Intrusions) > 0 {
		return appendOne(nil, missingFailover(o))
	}
	failures = appendOne(failures, hastyRollout(o))
	for _, d := range o.Dips {
		f := &Failure{Check: Downtime, Object: d.Service, Run: o, Version: d.Losses[len(d.Losses)-1], Shown: d.Losses, Question: true, Compared: true}
		switch {
		case d.Lowest == 0 && d.Usual > 1:
			f.Cause, f.Message = "all at once", fmt.Sprintf("%s has no ready Pod for a while, though it has at least %d before and afterwards", d.Service, d.Usual)
		case d.comesOfDisturbance(o, lab):
			f.Cause = "disturbed"
			f.Message = fmt.Sprintf("%s is down to %d of %s, though it keeps at least half in every undisturbed run", d.Service, d.Lowest, phrase.Count(d.Usual, "ready Pod"))
		default:
			continue
		}
		failures = append(failures, f)
	}
	return failures
}}

// A Dip is a time between two rests in which a Service has fewer than half of the ready Pods that it has at either.
type Dip struct {
	Service       trace.Ref
	Usual, Lowest int
	// Losses holds the version of each change that left fewer than there had been.
	Losses []uint64
}

func noteDips(v *View) []*Failure {
	o, history := v.Outcome, v.Ledger.History
	services := servicesIn(history)
	for from, to := range o.spans(len(history)) {
		for _, s := range services {
			d := Dip{Service: s.ref, Usual: min(s.readyAt(from), s.readyAt(to))}
			d.Lowest = d.Usual
			for _, l := range s.levels {
				if from <= l.from && l.from < to && l.ready < d.Lowest {
					d.Lowest, d.Losses = l.ready, append(d.Losses, history[l.from].Version)
				}
			}
			if 2*d.Lowest < d.Usual && !mayAskForAStop(history[from:to]) {
				o.Dips = append(o.Dips, d)
			}
		}
	}
	return nil
}

// mayAskForAStop reports whether the user deletes something, or does one thing and then another, which may undo it.
func mayAskForAStop(changes []*trace.Change) bool {
	byUser := usersChanges(changes)
	return len(byUser) > 1 || slices.ContainsFunc(byUser, startsDeletion)
}

func (d Dip) comesOfDisturbance(o *Outcome, lab Lab) bool {
	if !o.departs() {
		return false
	}
	base := lab.Baseline(o.Plan)
	spared := func(y *Yardstick) bool { return y != nil && !y.dipped[y.general(d.Service)] }
	return spared(base.Yardstick) && spared(base.Confirmed(lab))
}

// missingFailover finds a Service that goes by a role which the operator gave to a Pod,
// and that stays empty after the loss of that Pod, although one of its peers is ready.
func missingFailover(o *Outcome) *Failure {
	if slices.ContainsFunc(o.Plan.Departures, o.mayHinderOperators) {
		return nil
	}
	history := o.History[:o.End.Changes]
	for _, s := range servicesIn(history) {
		for _, l := range s.levels {
			lost := history[l.from]
			due := slices.IndexFunc(history, func(c *trace.Change) bool { return c.At > lost.At+noticedWithin })
			if l.ready > 0 || due < 0 || due > s.until || lost.By.Role == trace.ByUser || !s.goesByRoleOf(lost.Object, history[:l.from]) ||
				slices.ContainsFunc(s.levels, func(later level) bool { return l.from < later.from && later.from < due }) {
				continue
			}
			for _, peer := range livesIn(history[:due]) {
				if !peer.gone && isReady(peer.Pod) && controllerOf(peer) == controllerOf(lost.Latest()) {
					return &Failure{
						Check: Downtime, Cause: "no failover", Object: s.ref, Run: o, Shown: []uint64{lost.Version}, Question: true, Compared: true,
						Entries: slices.IndexFunc(o.Trace, func(e *trace.Entry) bool { return e.At > lost.At+noticedWithin }), At: lost.At + noticedWithin,
						Message: fmt.Sprintf("%s has no ready Pod for more than %d minutes after the loss of %s, though %s is ready",
							s.ref, noticedWithin/time.Minute, lost.Object, peer.born.Object),
					}
				}
			}
		}
	}
	return nil
}

// goesByRoleOf reports whether an operator's edit of a Pod's labels has made the Service select that Pod.
func (s *service) goesByRoleOf(pod trace.Ref, history []*trace.Change) bool {
	return slices.ContainsFunc(history, func(c *trace.Change) bool {
		was, isPod := c.Old.(*corev1.Pod)
		return isPod && c.Object == pod && c.New != nil && c.By.Role == trace.ByOperator &&
			slices.ContainsFunc(slices.Collect(maps.Keys(s.Spec.Selector)), func(key string) bool { return was.Labels[key] != c.New.GetLabels()[key] })
	})
}

func controllerOf(obj metav1.Object) string {
	return string(ptr.Deref(metav1.GetControllerOfNoCopy(obj), metav1.OwnerReference{}).UID)
}
