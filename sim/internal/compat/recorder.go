package compat

import (
	"reflect"
	"sync"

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
	value := reflect.ValueOf(mgr)
	for _, name := range []string{"recorderProvider", "broadcasterOnce"} {
		if value.Kind() != reflect.Pointer || value.Elem().Kind() != reflect.Struct {
			return nil
		}
		value = value.Elem().FieldByName(name)
	}
	if !value.IsValid() || value.Type() != reflect.TypeFor[sync.Once]() {
		return nil
	}
	return (*sync.Once)(value.Addr().UnsafePointer())
}
