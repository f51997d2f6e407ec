package hunt

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

const (
	// A period shorter than shortestWait passes in every run.
	shortestWait, longestWait = 5 * time.Minute, 24 * time.Hour
	mostWaits                 = 3
	// mostWaitingMoves is what a wait may cost with an operator that polls.
	mostWaitingMoves = 20_000
)

// waitsIn returns the periods that the stored samples name, and that are worth waiting out. The shortest come first.
func waitsIn(installed *check.Outcome) (waits []vary.Period) {
	for _, c := range installed.History {
		if sample, ok := c.New.(*unstructured.Unstructured); ok && c.Old == nil && c.By.Role == trace.ByUser {
			waits = append(waits, vary.Periods("spec", sample.Object["spec"])...)
		}
	}
	idle := idleMoves(installed)
	waits = slices.DeleteFunc(waits, func(p vary.Period) bool {
		return p.Length < shortestWait || p.Length > longestWait || idle*int(p.Length/shortestWait) > mostWaitingMoves
	})
	slices.SortStableFunc(waits, func(a, b vary.Period) int { return cmp.Compare(a.Length, b.Length) })
	waits = slices.CompactFunc(waits, func(a, b vary.Period) bool { return a.Length == b.Length })
	return waits[:min(len(waits), mostWaits)]
}

// idleMoves counts those in the shortest wait before a run's end.
func idleMoves(o *check.Outcome) int {
	before := o.Trace[:o.End.Entries]
	end := before[len(before)-1].At
	return len(before) - slices.IndexFunc(before, func(e *trace.Entry) bool { return e.At > end-shortestWait })
}
