package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A service is one with a selector, as it last was, and how many ready Pods that has selected.
type service struct {
	*corev1.Service
	ref    trace.Ref
	levels []level
	// until is the place in the history at which it went, or else the history's length.
	until int
}

// A level is a number of ready Pods, from the change at some place in the history on.
type level struct{ from, ready int }

// servicesIn returns every Service of a history that selects Pods, the oldest first.
func servicesIn(history []*trace.Change) (all []*service) {
	var live []*service
	pods := map[trace.Ref]kinds.Object{}
	for i, c := range history {
		switch obj := c.Latest().(type) {
		case *corev1.Pod:
			pods[c.Object] = c.New
			for _, s := range live {
				s.reach(level{i, s.readyAt(i) + s.count(c.New) - s.count(c.Old)})
			}
		case *corev1.Service:
			place := slices.IndexFunc(live, func(s *service) bool { return s.ref == c.Object })
			if c.New == nil || len(obj.Spec.Selector) == 0 {
				if place >= 0 {
					live[place].until = i
					live = slices.Delete(live, place, place+1)
				}
				continue
			}
			if place < 0 {
				place, live = len(live), append(live, &service{ref: c.Object, until: len(history)})
				all = append(all, live[place])
			}
			s, ready := live[place], 0
			s.Service = obj
			for _, pod := range pods {
				ready += s.count(pod)
			}
			s.reach(level{i, ready})
		}
	}
	return all
}

// count is 1 for a ready Pod that the Service selects.
func (s *service) count(obj kinds.Object) int {
	if pod, ok := obj.(*corev1.Pod); ok && pod.Namespace == s.Namespace && isReady(pod) && labels.ValidatedSetSelector(s.Spec.Selector).Matches(labels.Set(pod.Labels)) {
		return 1
	}
	return 0
}

func (s *service) reach(l level) {
	if l.ready != s.readyAt(l.from) {
		s.levels = append(s.levels, l)
	}
}

// readyAt returns the number of ready Pods after that many changes.
func (s *service) readyAt(changes int) int {
	for _, l := range slices.Backward(s.levels) {
		if l.from < changes && changes <= s.until {
			return l.ready
		}
	}
	return 0
}
