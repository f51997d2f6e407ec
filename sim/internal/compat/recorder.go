package compat

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// MuteRecorders is for the manager of a process that has died. If that has recorded no Event, it would
// start its broadcasters in order to stop them, and their buffers are a tenth of what a small run allocates.
func MuteRecorders(mgr manager.Manager) {
	field := func(name string) []string { return []string{"cluster", "recorderProvider", name} }
	start := fieldOf[sync.Once](mgr, field("broadcasterOnce")...)
	current := fieldOf[events.EventBroadcaster](mgr, field("broadcaster")...)
	older := fieldOf[record.EventBroadcaster](mgr, field("deprecatedBroadcaster")...)
	if start != nil && current != nil && older != nil {
		start.Do(func() { *current, *older = mute{}, olderMute{} })
	}
}

type mute struct{ events.EventBroadcaster }

func (mute) NewRecorder(*runtime.Scheme, string) events.EventRecorderLogger {
	return &events.FakeRecorder{}
}

type olderMute struct{ record.EventBroadcaster }

func (olderMute) NewRecorder(*runtime.Scheme, corev1.EventSource) record.EventRecorderLogger {
	return &record.FakeRecorder{}
}
