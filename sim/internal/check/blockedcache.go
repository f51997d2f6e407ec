package check

import "github.com/reconsim/reconsim/sim/internal/rest"

// BlockedCache fails when a manager's informer cannot take in one of its objects, and so hears of no other.
const BlockedCache Name = "blocked-cache"

var blockedCache = &Check{Name: BlockedCache, OptIn: true, Causes: true, AtRest: func(v *View) (failures []*Failure) {
	for _, a := range v.Rest.Hopeless() {
		if a.Sign == rest.RefusedObject {
			failures = append(failures, goesOnFailing(BlockedCache, a))
		}
	}
	return failures
}}
