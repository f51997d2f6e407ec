package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"strconv"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/host"
)

// maxFencedCalls is how often a dead process may try again before its goroutine
// is ended. Up to then it gets errors, which let it give up its locks.
const maxFencedCalls = 200

var errFenced = errors.New("the process has ended")

// A transport carries the requests of one process to the scheduler.
type transport struct {
	run     *run
	process *process
	name    string
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	r := t.run
	if t.process.fence.Err() != nil {
		return nil, t.process.refuse()
	}
	parsed, err := apiserver.ParseRequest(request)
	if err != nil {
		return httpResponse(apiserver.ErrorResponse(&apiserver.Request{}, err)), nil
	}
	// The REST mapper holds a mutex across discovery, so that cannot wait.
	if parsed.Verb == "" {
		return httpResponse(r.server.Serve(parsed)), nil
	}
	ctx := request.Context()
	host.Notice(ctx)
	c := &call{ctx: ctx, process: t.process, operator: t.name, request: parsed, reconcile: host.ReconcileOf(ctx), informer: host.InformerOf(ctx)}
	c.denied = r.authorize(c)
	// Neither can the event broadcaster, for the same reason, and leader election never rests.
	if c.denied == nil && isBackground(parsed.GVR.Group, parsed.GVR.Resource) && parsed.Verb != "watch" && parsed.Verb != "list" {
		r.recordAction(c)
		return httpResponse(r.server.Serve(parsed)), nil
	}
	c.identify()
	answer := r.await(c)
	return answer.response, answer.err
}

func (p *process) refuse() error {
	if p.fenced.Add(1) > maxFencedCalls {
		runtime.Goexit()
	}
	return errFenced
}

// await parks a call until it has been answered.
func (r *run) await(c *call) answer {
	if r.Inline && c.informer == nil && (c.request == nil || c.request.Verb != "watch") {
		return r.serveInline(c)
	}
	c.answered = make(chan answer, 1)
	r.arrive(arrival{name: c.name, detail: c.detail(), body: c.body(), admit: func() {
		r.noteThrottling(c.process)
		r.offerCall(c)
	}})
	return c.wait(c.process.fence)
}

func (c *call) wait(fence context.Context) answer {
	select {
	case a := <-c.answered:
		return a
	case <-fence.Done():
		return answer{err: errFenced}
	case <-c.ctx.Done():
		c.abandoned.Store(true)
		return answer{err: c.ctx.Err()}
	}
}

// direct is a transport that asks a server with no scheduler in between.
type direct struct{ server *apiserver.Server }

func (d direct) RoundTrip(request *http.Request) (*http.Response, error) {
	parsed, err := apiserver.ParseRequest(request)
	if err != nil {
		return nil, err
	}
	return httpResponse(d.server.Serve(parsed)), nil
}

func httpResponse(response *apiserver.Response) *http.Response {
	header := response.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	header.Set("Content-Type", response.ContentType)
	return &http.Response{
		StatusCode: response.Code, Status: strconv.Itoa(response.Code) + " " + http.StatusText(response.Code),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: header,
		Body: io.NopCloser(bytes.NewReader(response.Body)), ContentLength: int64(len(response.Body)),
	}
}
