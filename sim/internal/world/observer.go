package world

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An observer is the world as operators' goroutines see it.
type observer struct{ w *World }

func (o observer) Wake() { o.w.Wake() }

// with posts f for a process that is still alive when the scheduler gets to it. With
// none given, that is the calling goroutine's.
func (o observer) with(hosted *host.Process, f func(*Process)) {
	if p := o.w.processOf(hosted); p != nil {
		o.w.Post(func() {
			if !p.Dead() && !o.w.Over() {
				f(p)
			}
		})
	}
}

// processOf returns the live process that is hosted, or for nil that of the calling
// goroutine. A goroutine that a timer has started belongs to none, so it is taken for
// the first. It may be called on any goroutine.
func (w *World) processOf(hosted *host.Process) *Process {
	w.starting.RLock()
	defer w.starting.RUnlock()
	hosted = cmp.Or(hosted, host.Current())
	for _, r := range w.Replicas {
		if p := r.Process(); p != nil && (hosted == nil || p.Process == hosted) {
			return p
		}
	}
	return nil
}

func (o observer) Begin(hosted *host.Process, r *trace.Reconcile) bool {
	open := make(chan struct{})
	name := r.Controller + " reconcile " + r.Key
	o.w.Arrive(loop.Arrival{Name: name, Detail: o.nameOf(hosted), Admit: func() {
		if p := o.w.processes[hosted]; p != nil {
			o.w.offerReconcile(p, r, name, open)
		}
	}})
	select {
	case <-open:
		return !hosted.Dead()
	case <-hosted.Done():
		return false
	}
}

func (o observer) nameOf(hosted *host.Process) string {
	if p := o.w.processOf(hosted); p != nil {
		return p.Name
	}
	return ""
}

func (o observer) End(hosted *host.Process, r *trace.Reconcile) {
	ended := time.Now()
	o.with(hosted, func(p *Process) {
		o.w.Record(&trace.Entry{Kind: trace.End, Actor: p.Name, Reconcile: r, Err: r.Err})
		p.rest.Ended(r, ended)
	})
}

func (o observer) Exited(hosted *host.Process, err error) {
	o.with(hosted, func(p *Process) { o.w.exited(p, err) })
}

func (o observer) Panicked(hosted *host.Process, cause host.Panic) {
	stack, reconcile := host.PanicCaller()
	o.with(hosted, func(p *Process) {
		frame := cause.Goroutine.UserFrame()
		o.w.Record(&trace.Entry{
			Kind: trace.Note, Actor: p.Name, Name: p.Name + " panics", Reconcile: cmp.Or(cause.Reconcile, reconcile), Verb: "panic", Text: "panics in " + frame,
			Stack: stack, Detail: cause.Value,
		})
		fact := trace.Panic{Where: cause.Where, Frame: frame, Value: cause.Value, Stack: cause.Goroutine.Trimmed()}
		if cause.Reconcile != nil {
			fact.Object = trace.SubjectOf(cause.Reconcile.Key)
		}
		o.w.Notice(fact)
	})
}

func (o observer) Complained(text string) {
	began := time.Now()
	o.with(nil, func(p *Process) {
		if p.Opaque() && (o.w.Current == nil || o.w.Current.Reconcile == nil) {
			p.rest.Failed(rest.Attempt{
				Who: p.Name, What: fmt.Sprintf("the work that logs %q", phrase.Gist(text)),
				Began: began, Err: errors.New(text), Sign: rest.LoggedError,
			})
		}
	})
}

func (o observer) Refused(informer *host.Informer, err error) {
	began := time.Now()
	o.withReflector(informer, func(r *Reflector) {
		p, what := r.Process, "filling its cache of each "+r.Name
		if text := what + " fails: " + err.Error(); text != r.refusal {
			r.refusal = text
			o.w.Record(&trace.Entry{Kind: trace.Note, Actor: p.Name, Name: r.FullName() + " refuses", Object: r.Kind, Text: text})
		}
		p.rest.Failed(rest.Attempt{Who: p.Name, What: what, Object: r.Kind, Began: began, Err: err, Sign: rest.RefusedObject})
	})
}

func (o observer) Read(informer *host.Informer, key string, held []metav1.Object) {
	stack, reconcile := host.Caller()
	o.withReflector(informer, func(r *Reflector) {
		o.w.recordRead(r, key, &trace.Entry{Kind: trace.Read, Stack: stack, Reconcile: reconcile, Held: held})
	})
}

// withReflector posts f for an informer of a running process.
func (o observer) withReflector(informer *host.Informer, f func(*Reflector)) {
	o.w.Post(func() {
		for _, p := range o.w.Running() {
			if r := p.reflectorOf(informer); r != nil {
				f(r)
			}
		}
	})
}
