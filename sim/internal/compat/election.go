package compat

import (
	"sync"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// SpareElectionRecorder is for a manager without leader election, which would
// still start the election's event broadcasters in order to stop them. Their buffers are
// a good part of what a small run allocates. The operator's own recorders are its
// cluster's, and stay as they are.
func SpareElectionRecorder(mgr manager.Manager) {
	if start := electionRecorderStart(mgr); start != nil {
		start.Do(func() {})
	}
}

// electionRecorderStart returns nil if this version of the manager has other fields.
func electionRecorderStart(mgr manager.Manager) *sync.Once {
	return fieldOf[sync.Once](mgr, "recorderProvider", "broadcasterOnce")
}

// ElectionLock returns the place of a manager's lock, which may be changed until
// the manager starts. It is nil if this version of the manager has other fields.
func ElectionLock(mgr manager.Manager) *resourcelock.Interface {
	return fieldOf[resourcelock.Interface](mgr, "resourceLock")
}
