package recording

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/internal/input"
)

// maxHeld is the most events that are sorted.
const maxHeld = 4 * MaxChanges

var errTooManyToSort = fmt.Errorf("the log is not in order of time, and its writes are %w of %d that can be sorted; save it oldest first", input.ErrLimit, maxHeld)

// An order follows the times of the users' writes in an audit log.
type order struct {
	first, last time.Time
	broken      bool
}

func (o *order) observe(at time.Time) {
	if at.IsZero() {
		return
	}
	if o.first.IsZero() {
		o.first = at
	}
	o.last, o.broken = at, o.broken || at.Before(o.last)
}

// A sorter reads an audit log again that has proved to be out of order: saved newest first, or joined from those of several
// servers. It holds back the writes whose order matters, and so its memory too does not grow with the rest of the traffic.
type sorter struct {
	*ledger
	unsorted *ledger // it knows the users' objects
	held     []heldEvent
}

type heldEvent struct {
	place input.Place
	event *auditEvent
	at    time.Time
}

func (s *sorter) audited(place input.Place, e *auditEvent) error {
	if !s.matters(e) {
		return s.ledger.audited(place, e)
	}
	if s.held = append(s.held, heldEvent{place, e, e.completedAt()}); len(s.held) > maxHeld {
		return errTooManyToSort
	}
	return nil
}

func (s *sorter) matters(e *auditEvent) bool {
	if ref := e.ObjectRef; !e.isWrite() || ref.Subresource == "status" || isChatter(ref.APIGroup, ref.Resource) {
		return false
	}
	w, _ := s.writeOf(e)
	_, left := s.leftOut(w)
	return !left || s.unsorted.followed(w.target) != nil
}

// release hands the held writes to the ledger, oldest first.
func (s *sorter) release() error {
	if s.unsorted.order.last.Before(s.unsorted.order.first) {
		slices.Reverse(s.held) // for those of equal times
	}
	slices.SortStableFunc(s.held, func(a, b heldEvent) int { return a.at.Compare(b.at) })
	for _, held := range s.held {
		if err := s.ledger.audited(held.place, held.event); err != nil {
			return held.place.Wrap(err)
		}
	}
	return nil
}
