package server

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

var definitionsResource = schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}

// wakeups lets idle watches sleep until there is a reason to look again. The zero value is ready.
type wakeups struct {
	mu      sync.Mutex
	waiting map[schema.GroupResource]chan struct{}
}

// next returns channels that close at the next change to a resource's objects, and to any CRD.
func (w *wakeups) next(resource *apiserver.Resource) (changed, redefined <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.channel(resource.GVR.GroupResource()), w.channel(definitionsResource)
}

func (w *wakeups) channel(resource schema.GroupResource) chan struct{} {
	if w.waiting == nil {
		w.waiting = map[schema.GroupResource]chan struct{}{}
	}
	if w.waiting[resource] == nil {
		w.waiting[resource] = make(chan struct{})
	}
	return w.waiting[resource]
}

func (w *wakeups) announce(resource *apiserver.Resource) {
	w.mu.Lock()
	defer w.mu.Unlock()
	name := resource.GVR.GroupResource()
	if channel := w.waiting[name]; channel != nil {
		close(channel)
		delete(w.waiting, name)
	}
}
