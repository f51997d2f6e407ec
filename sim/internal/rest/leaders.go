package rest

import (
	"maps"
	"slices"
	"time"
)

// takingOffice is how long a new leader has to start its controllers.
const takingOffice = 5 * time.Second

// Vacated takes in that a process has ended while it held a Lease of that duration.
// Its successor has to see the Lease unchanged for as long, and looks only now and then.
func (t *Tracker) Vacated(lease string, duration time.Duration) {
	if t.vacancies == nil {
		t.vacancies = map[string]time.Time{}
	}
	t.vacancies[lease] = time.Now().Add(min(2*duration, longestStart))
}

// Elected takes in that a process has got a Lease.
func (t *Tracker) Elected(lease string) {
	if _, vacant := t.vacancies[lease]; vacant {
		t.vacancies[lease] = time.Now().Add(takingOffice)
	}
}

func awaitedLeaders(t *Tracker, w wait) string {
	for _, lease := range slices.Sorted(maps.Keys(t.vacancies)) {
		if w.now.Before(t.vacancies[lease]) {
			return "the Lease " + lease + " is changing hands"
		}
	}
	return ""
}
