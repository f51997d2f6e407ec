package host

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A source names a handler, and in a verbose run says where the user's code asked for it.
type source struct {
	name  string
	setup []trace.Frame
}

// A sourceCache marks each handler that is added through it with the name of its source.
type sourceCache struct {
	cache.Cache
	process *Process
	source  source
}

func (c sourceCache) GetInformer(ctx context.Context, obj client.Object, options ...cache.InformerGetOption) (cache.Informer, error) {
	// A cache of several namespaces would start each one's informer when the last has synced, in map order.
	informer, err := c.Cache.GetInformer(ctx, obj, append(slices.Clip(options), cache.BlockUntilSynced(false))...)
	if err == nil {
		informer, err = c.Cache.GetInformer(ctx, obj, options...)
	}
	if IsMissingKind(err) {
		c.process.mu.Lock()
		defer c.process.mu.Unlock()
		c.process.missing = err
	}
	if err != nil {
		return nil, err
	}
	if !c.process.hasHookedInformers() {
		c.process.noteUnhookedCache("The cache of " + c.process.Name + ", whose NewCache drops the NewInformer of its options,")
	}
	return sourceInformer{informer, c.source}, nil
}

// IsMissingKind reports whether err is about a kind that the cluster or the scheme lacks.
func IsMissingKind(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if meta.IsNoMatchError(err) || runtime.IsNotRegisteredError(err) {
			return true
		}
	}
	return false
}

type sourceInformer struct {
	cache.Informer
	source source
}

type sourceHandler struct {
	toolscache.ResourceEventHandler
	source source
}

type registration = toolscache.ResourceEventHandlerRegistration

func (i sourceInformer) AddEventHandler(h toolscache.ResourceEventHandler) (registration, error) {
	return i.Informer.AddEventHandler(sourceHandler{h, i.source})
}

func (i sourceInformer) AddEventHandlerWithResyncPeriod(h toolscache.ResourceEventHandler, period time.Duration) (registration, error) {
	return i.Informer.AddEventHandlerWithResyncPeriod(sourceHandler{h, i.source}, period)
}

func (i sourceInformer) AddEventHandlerWithOptions(h toolscache.ResourceEventHandler, options toolscache.HandlerOptions) (registration, error) {
	return i.Informer.AddEventHandlerWithOptions(sourceHandler{h, i.source}, options)
}
