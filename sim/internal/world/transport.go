package world

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	goruntime "runtime"
	"strconv"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// maxFencedCalls is how often a dead process may try again before its goroutine
// is ended. Up to then it gets errors, which let it give up its locks.
const maxFencedCalls = 200

var errFenced = errors.New("the process has ended")

// A transport carries the requests of one process to the scheduler.
type transport struct {
	world   *World
	process *Process
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	w, p := t.world, t.process
	if p.fence.Err() != nil {
		return nil, p.refuse()
	}
	q, err := apiserver.ParseRequest(request)
	if err != nil {
		return HTTP(apiserver.ErrorResponse(&apiserver.Request{}, err)), nil
	}
	if q.Verb == "" {
		return HTTP(w.Server.Serve(q)), nil
	}
	ctx := request.Context()
	host.Notice(ctx)
	q.By.Operator = p.Operator
	c := &Call{Process: p, Request: q, Reconcile: host.ReconcileOf(ctx), ctx: ctx, informer: host.InformerOf(ctx), denied: w.Server.Authorize(q)}
	if c.denied == nil && isBackground(q.GVR.Group, q.GVR.Resource) && q.Verb != "watch" && q.Verb != "list" {
		return w.serveBackground(c)
	}
	if c.IsLease() {
		w.leases.read.Store(true)
	}
	c.identify()
	a := w.await(c)
	return a.Response, a.Err
}

// isBackground reports whether a resource is written all the time and never counts.
func isBackground(group, resource string) bool {
	return resource == "events" && (group == "" || group == "events.k8s.io") || isLease(group, resource)
}

func (w *World) serveBackground(c *Call) (*http.Response, error) {
	if c.IsLease() {
		c.Process.elects.Store(true)
	}
	if w.barred(c) {
		return nil, errRefused
	}
	w.hooks.Requested(c.Request)
	response := w.Server.Serve(c.Request)
	if lease, ok := response.Object.(*coordinationv1.Lease); ok && c.Class().Has(schedule.Write) {
		w.wroteLease(c, lease)
	}
	return HTTP(response), nil
}

func (p *Process) refuse() error {
	if p.fenced.Add(1) > maxFencedCalls {
		goruntime.Goexit()
	}
	return errFenced
}

// await parks a call until it has been answered.
func (w *World) await(c *Call) Answer {
	c.answered = make(chan Answer, 1)
	if w.Verbose && c.informer == nil {
		// Whether a logged error of an opaque process counts depends on the current move's reconcile.
		if c.stack, c.within = host.Caller(); c.within != nil && c.Process.Opaque() {
			c.within = nil
		}
		if q := c.Request; len(c.stack) == 0 && q != nil && q.GVR.Resource == "events" {
			c.stack = c.Process.Recorder(q.GVR.Group, q.Name, q.Body)
		}
	} else if c.informer != nil && c.denied != nil {
		c.stack = c.informer.Origin
	}
	if c.Inline = w.Inline && c.informer == nil && c.Verb() != "watch"; c.Inline {
		w.Borrow(func() { w.serveInline(c) })
	} else {
		w.Arrive(loop.Arrival{Name: c.Name, Detail: c.detail(), Body: c.body(), Admit: func() { w.offerCall(c) }})
	}
	select {
	case a := <-c.answered:
		return a
	case <-c.Process.fence.Done():
		return Answer{Err: errFenced}
	case <-c.ctx.Done():
		c.abandoned.Store(true)
		return Answer{Err: c.ctx.Err()}
	}
}

// direct is a transport that asks a server with no scheduler in between.
type direct struct{ server *apiserver.Server }

func (d direct) RoundTrip(request *http.Request) (*http.Response, error) {
	parsed, err := apiserver.ParseRequest(request)
	if err != nil {
		return nil, err
	}
	return HTTP(d.server.Serve(parsed)), nil
}

// HTTP returns the server's response as a client gets it.
func HTTP(response *apiserver.Response) *http.Response {
	header := http.Header{"Content-Type": {response.ContentType}}
	maps.Copy(header, response.Header.Clone())
	return &http.Response{
		StatusCode: response.Code, Status: strconv.Itoa(response.Code) + " " + http.StatusText(response.Code),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: header,
		Body: io.NopCloser(bytes.NewReader(response.Body)), ContentLength: int64(len(response.Body)),
	}
}
