package story

import (
	"cmp"
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// helpers holds the lines of code that a run came by for objects of more than one kind.
type helpers map[trace.Frame]bool

func helpersIn(entries []*trace.Entry) helpers {
	shared, kinds := helpers{}, map[trace.Frame]string{}
	for _, e := range entries {
		for _, frame := range e.Stack {
			if kind, seen := kinds[frame]; e.Object.Kind != "" {
				shared[frame], kinds[frame] = shared[frame] || seen && kind != e.Object.Kind, e.Object.Kind
			}
		}
	}
	return shared
}

// site returns the innermost line of a stack that is about one kind, or else the innermost of all.
func (h helpers) site(stack []trace.Frame) trace.Frame {
	return stack[max(0, slices.IndexFunc(stack, func(frame trace.Frame) bool { return !h[frame] }))]
}

// LastSource returns the last line of the user's code that acts in a story, if any does.
func LastSource(story []reports.Line) (last reports.Source) {
	for _, l := range story {
		last = cmp.Or(l.Source, last)
	}
	return last
}
