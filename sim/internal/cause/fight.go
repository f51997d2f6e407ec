package cause

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// rounds is how many of a loop's last rounds must be alike.
const rounds = 3

// loopingWrites returns the last writes of an operator to the object of a hot loop.
func (q *inquiry) loopingWrites() entries {
	all := entries(q.Trace).where(func(e *trace.Entry) bool { return isWrite(e) && len(e.Changes) > 0 && e.Object == q.Object })
	if q.Check != "hot-loop" || len(all) <= rounds {
		return nil
	}
	return all[len(all)-rounds-1:]
}

// fight finds a field that an operator and another writer set in turn.
func fight(q *inquiry) *found {
	writes := q.loopingWrites()
	if writes == nil {
		return nil
	}
	ours, turns := writes.last(), map[[2]string]int{}
	for _, e := range entries(q.Trace).after(writes[0]) {
		for _, c := range e.Changes {
			field := sharedField(c, ours.Changes[0])
			if field == "" || c.By.Name == ours.Changes[0].By.Name {
				continue
			}
			if turns[[2]string{c.By.Name, field}]++; turns[[2]string{c.By.Name, field}] < rounds-1 {
				continue
			}
			return &found{lines: append(linesOf(ours), linesOf(e)...), text: fmt.Sprintf(
				"The %s undoes what %s writes to %s%s. Each then answers the other.", act(ours), c.By.Name, field, at(e))}
		}
	}
	return nil
}
