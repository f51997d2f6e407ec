package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// defaultSyncPeriod is controller-runtime's.
const defaultSyncPeriod = 10 * time.Hour

// An Informer is a real informer whose handlers wait for the scheduler.
type Informer struct {
	toolscache.SharedIndexInformer
	// Origin is, in a verbose run, the user's read that made the cache start it.
	Origin  []trace.Frame
	process *Process
	name    atomic.Pointer[string]
	flavour string
	guard   guard
}

type newInformerFunc = func(toolscache.ListerWatcher, runtime.Object, time.Duration, toolscache.Indexers) toolscache.SharedIndexInformer

func (p *Process) hookCache(options *manager.Options) {
	options.Cache.NewInformer = p.hookInformers(options.Cache)
	build := options.NewCache
	if build == nil {
		build = cache.New
	}
	options.NewCache = func(config *rest.Config, options cache.Options) (cache.Cache, error) {
		options.HTTPClient = takingFrames(options.HTTPClient)
		return build(config, options)
	}
}

func (p *Process) hookInformers(options cache.Options) newInformerFunc {
	build := options.NewInformer
	if build == nil {
		build = toolscache.NewSharedIndexInformer
	}
	// The period that an informer is offered has jitter, which racing goroutines drew.
	period := defaultSyncPeriod
	if options.SyncPeriod != nil {
		period = *options.SyncPeriod
	}
	return func(lw toolscache.ListerWatcher, example runtime.Object, offered time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		if offered >= period*9/10 && offered <= period*11/10 {
			offered = period
		}
		i := &Informer{process: p, flavour: reflect.TypeOf(example).String()}
		i.Origin, _ = Caller()
		i.SharedIndexInformer = build(i.mark(lw, example), example, offered, indexers)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.informers = append(p.informers, i)
		return i
	}
}

func (p *Process) noteUnhookedCache(which string) {
	p.Note(which + " is seen only through its requests: nothing resyncs it, and no check looks into it.")
}

// mark lets the transport see which informer a request is from, and the scheduler which lists it cannot decode.
func (i *Informer) mark(lw toolscache.ListerWatcher, example runtime.Object) toolscache.ListerWatcher {
	inner := toolscache.ToListerWatcherWithContext(lw)
	return &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := inner.ListWithContext(context.WithValue(ctx, informerKey{}, i), options)
			if isOfDecoding(err) && ctx.Err() == nil {
				i.process.host.Scheduler.Refused(i, err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return watchFrames(context.WithValue(ctx, informerKey{}, i), inner, options, example)
		},
	}
}

// isOfDecoding reports whether a request has failed although neither the server nor the network said so.
func isOfDecoding(err error) bool {
	return err != nil && !errors.As(err, new(apierrors.APIStatus)) && !errors.As(err, new(*url.Error))
}

// Name is that of the informer's watch, or "" before its first request.
func (i *Informer) Name() string {
	if name := i.name.Load(); name != nil {
		return *name
	}
	return ""
}

// Flavour tells apart a typed, an unstructured and a metadata informer on one kind.
func (i *Informer) Flavour() string { return i.flavour }

// SetName names the informer.
func (i *Informer) SetName(name string) { i.name.Store(&name) }

// Resync replays the cache to the handlers.
func (i *Informer) Resync() {
	objects := i.GetStore().List()
	i.process.mu.Lock()
	handlers := slices.Clone(i.process.handlers)
	i.process.mu.Unlock()
	for _, h := range handlers {
		if h.informer == i {
			for _, obj := range objects {
				h.OnUpdate(obj, obj)
			}
		}
	}
}

// GetIndexer returns the cache, which lists in an order that the seed picks.
func (i *Informer) GetIndexer() toolscache.Indexer {
	return indexer{Indexer: i.SharedIndexInformer.GetIndexer(), informer: i}
}

// SetTransform also has the guard look at every object that enters the cache.
func (i *Informer) SetTransform(transform toolscache.TransformFunc) error {
	return i.SharedIndexInformer.SetTransform(func(obj any) (_ any, err error) {
		if transform != nil {
			key := keyOf(obj)
			if obj, err = transform(obj); err != nil {
				i.process.host.Scheduler.Refused(i, fmt.Errorf("the transform of %s fails: %w", key, err))
				return nil, err
			}
		}
		i.guard.admit(obj)
		return obj, nil
	})
}

// Mutation returns the first cached object that was changed in place, or nil.
func (i *Informer) Mutation() *Mutation { return i.guard.inspect() }

// AddEventHandler adds a handler that waits for the scheduler.
func (i *Informer) AddEventHandler(h toolscache.ResourceEventHandler) (registration, error) {
	return i.AddEventHandlerWithOptions(h, toolscache.HandlerOptions{})
}

// AddEventHandlerWithResyncPeriod adds a handler that waits for the scheduler.
func (i *Informer) AddEventHandlerWithResyncPeriod(h toolscache.ResourceEventHandler, period time.Duration) (registration, error) {
	return i.AddEventHandlerWithOptions(h, toolscache.HandlerOptions{ResyncPeriod: &period})
}

// AddEventHandlerWithOptions adds a handler that waits for the scheduler.
func (i *Informer) AddEventHandlerWithOptions(inner toolscache.ResourceEventHandler, options toolscache.HandlerOptions) (registration, error) {
	h := &Handler{informer: i, inner: inner, source: fmt.Sprintf("%T#0", inner)}
	marked, ok := inner.(sourceHandler)
	if ok {
		h.inner, h.source, h.setup = marked.ResourceEventHandler, marked.source.name, marked.source.setup
	}
	if i.process.host.Verbose {
		h.findFunctions()
		h.followPredicates()
	}
	h.controller = cmp.Or(compat.Label(controllerLabel), fmt.Sprintf("%T", h.inner))
	i.process.mu.Lock()
	i.process.handlers = append(i.process.handlers, h)
	i.process.mu.Unlock()
	added, err := i.SharedIndexInformer.AddEventHandlerWithOptions(h, options)
	if err != nil {
		return nil, err
	}
	return &handlerRegistration{registration: added, handler: h, empty: i.HasSynced() && len(i.GetStore().ListKeys()) == 0}, nil
}

// RemoveEventHandler removes a handler, with the notifications that it has not had.
func (i *Informer) RemoveEventHandler(handle registration) error {
	if own, ok := handle.(*handlerRegistration); ok {
		own.handler.removed.Store(true)
		handle = own.registration
	}
	return i.SharedIndexInformer.RemoveEventHandler(handle)
}

type handlerRegistration struct {
	registration
	handler *Handler
	// empty is set if the cache had synced and held nothing, so that the handler has nothing to wait for.
	// From v0.36, client-go finds that out in a goroutine, which races with the caller's first question.
	empty bool
}

func (r *handlerRegistration) HasSynced() bool {
	return r.empty || r.registration.HasSynced() && r.handler.initial.Load() == 0
}
