package check

// all is every check, and then the warnings that belong to none.
var all = []*Check{
	converged,
	invariant,
	hotLoop,
	errorLoop,
	stuckReconcile,
	stuckDeletion,
	missedWakeup,
	divergence,
	wrongDelete,
	panics,
	cacheMutation,
	forbidden,
	restart,
	unrepaired,
	history,
	noEffect,
	interference,
	inUse,
	needlessDelete,
	overwritten,
	falseReady,
	unfinishedRollout,
	downtime,
	repeatedJob,
	collision,
	blockedCache,
	takeover,
	heldLock,
	stoppedSchedule,
	refusedPods,

	noOpWrite,
	surplusCreate,
	idleFault, unmatched,
	earlyExit,
}

// Names returns that of every check.
func Names() []Name { return namesOf(func(c *Check) bool { return !c.OnlyWarns }) }

// OptIns returns the names of the checks that are off until they are named.
func OptIns() []Name { return namesOf(func(c *Check) bool { return c.OptIn }) }

func namesOf(keep func(*Check) bool) (names []Name) {
	for _, c := range all {
		if keep(c) {
			names = append(names, c.Name)
		}
	}
	return names
}
