package rest

import "slices"

// Dismiss takes in that a replica which is down is not to start again.
func (t *Tracker) Dismiss(r *Replica) {
	t.replicas = slices.DeleteFunc(t.replicas, func(other *Replica) bool { return other == r })
}
