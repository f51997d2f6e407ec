package host

import (
	"cmp"
	"context"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// reconcileLabel holds the serial number of a goroutine's reconcile. A cached read and a log line come with no context that could.
const reconcileLabel = "reconsim reconcile"

// detail is what a host keeps in a verbose run only, so that the search pays nothing for it.
type detail struct {
	begun, filtered atomic.Int64
	// reconciles holds those under way, by their label.
	reconciles sync.Map
}

// Caller returns, in a verbose run, the user's calls on the calling goroutine, and the reconcile that it works for.
func Caller() ([]trace.Frame, *trace.Reconcile) { return caller(compat.UserCallers) }

// PanicCaller is Caller from where the goroutine panicked.
func PanicCaller() ([]trace.Frame, *trace.Reconcile) { return caller(compat.PanicCallers) }

func caller(calls func() []runtime.Frame) ([]trace.Frame, *trace.Reconcile) {
	h := active()
	if h == nil || !h.Verbose {
		return nil, nil
	}
	found, _ := h.detail.reconciles.Load(compat.Label(reconcileLabel))
	record, _ := found.(*trace.Reconcile)
	return framesOf(calls()...), record
}

func framesOf(calls ...runtime.Frame) []trace.Frame {
	frames := make([]trace.Frame, len(calls))
	for i, call := range calls {
		frames[i] = trace.Frame{Function: compat.Unescaped(call.Function), File: call.File, Line: call.Line}
	}
	return frames
}

// follow makes a reconcile in a verbose run. If the run's twist asks for another, that comes as an event would
// bring it: a RequeueAfter would be seen as pending work, and put off the user's next step.
func (g *gate) follow(ctx context.Context, request reconcile.Request, record *trace.Reconcile) (reconcile.Result, error) {
	h := g.process.host
	record.Serial, record.Reconciler = int(h.detail.begun.Add(1)), g.inner
	label := strconv.Itoa(record.Serial)
	h.detail.reconciles.Store(label, record)
	defer h.detail.reconciles.Delete(label)
	defer compat.SetLabel(reconcileLabel, label)()
	result, err := g.pass(ctx, request)
	if record.Serial == h.Twist.Requeue {
		time.AfterFunc(h.Twist.After, func() {
			if !g.process.Dead() {
				g.hooked.Enqueue(request)
			}
		})
	}
	return result, err
}

func (h *Handler) findFunctions() {
	h.functions = map[string][]trace.Frame{}
	for verb, event := range map[string]string{"add": "Create", "update": "Update", "resync": "Update", "delete": "Delete", "tombstone": "Delete"} {
		h.functions[verb] = framesOf(compat.HandlerFunctions(h.inner, event)...)
	}
}

// Code returns, in a verbose run, the user's functions that a notification is known to reach, and last the line that asked for the handler.
func (h *Handler) Code(n Notification) []trace.Frame {
	return slices.Concat(h.functions[n.Verb], h.setup[:min(1, len(h.setup))])
}

// followPredicates has a verbose run record each event that the handler's predicates drop.
// A cache of several namespaces gives one handler to the informer of each.
func (h *Handler) followPredicates() {
	field := compat.Predicates(h.inner)
	if field == nil || h.informer.process.findHandler(func(other *Handler) bool { return other.inner == h.inner }) != nil {
		return
	}
	followed := make([]predicate.Predicate, len(*field))
	for i, p := range *field {
		followed[i] = predicate.Funcs{
			CreateFunc: func(e event.CreateEvent) bool { return p.Create(e) || h.dropped(p, "Create", e.Object, false) },
			UpdateFunc: func(e event.UpdateEvent) bool {
				return p.Update(e) || h.dropped(p, "Update", e.ObjectNew, e.ObjectOld.GetUID() != e.ObjectNew.GetUID())
			},
			DeleteFunc: func(e event.DeleteEvent) bool { return p.Delete(e) || h.dropped(p, "Delete", e.Object, false) },
		}
	}
	*field = followed
}

// dropped records that a predicate's method has said no, and reports whether the run's twist overrules it.
func (h *Handler) dropped(p predicate.Predicate, method string, obj metav1.Object, replaced bool) bool {
	process := h.informer.process
	h = cmp.Or(process.findHandler(func(other *Handler) bool {
		return other.inner == h.inner && other.busy.Load() && other.told.Object.Namespace == obj.GetNamespace()
	}), h)
	number := int(process.host.detail.filtered.Add(1))
	if number == process.host.Twist.Unfilter {
		return true
	}
	e := &trace.Entry{Kind: trace.Filter, Code: number, Request: h.told, Text: h.controller, Stack: h.setup, Detail: "predicate", Replaced: replaced}
	if function, ok := compat.UserFunction(decider(p, method)); ok {
		e.Stack, e.Detail = framesOf(function), ""
	} else if name, _, _ := strings.Cut(reflect.TypeOf(p).Name(), "["); strings.HasSuffix(name, "Predicate") {
		e.Detail = strings.TrimPrefix(name, "Typed")
	}
	process.host.Scheduler.Saw(process, e)
	return false
}

// decider returns the function behind a predicate's method.
func decider(p predicate.Predicate, method string) reflect.Value {
	if funcs, ok := p.(predicate.Funcs); ok {
		return reflect.ValueOf(funcs).FieldByName(method + "Func")
	}
	found, _ := reflect.TypeOf(p).MethodByName(method)
	return found.Func
}
