package world

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Call is a request to the API server, or with no Request a call of an external service.
type Call struct {
	Process   *Process
	Reconcile *trace.Reconcile
	Reflector *Reflector
	Request   *apiserver.Request
	// Name is the same for the same call in another run.
	Name  string
	Entry *trace.Entry
	// Inline is set if the caller may hold a mutex, so that the call can take no time.
	Inline bool

	// Instead is asked in order when the call is due to be served. The first answer is
	// the caller's, and the server never hears of the call.
	Instead []func() (Answer, bool)
	// Afterwards is shown the reply, in order, before that is sent.
	Afterwards []func(*Reply)

	ctx      context.Context
	informer *host.Informer
	stack    []trace.Frame
	// within is, in a verbose run, the reconcile whose goroutine makes the call, which may pass on another context
	// such as context.TODO(). Stories and causes use it. Nothing that steers or judges a run may, since other runs lack it.
	within *trace.Reconcile
	effect func() error
	// shape is the same for all calls that do the same to a kind.
	shape  string
	denied *apiserver.Denial

	answered  chan Answer
	abandoned atomic.Bool
}

// An Answer is what a caller gets back.
type Answer struct {
	Response *http.Response
	Err      error
}

// A Reply is an answer on its way.
type Reply struct {
	loop.Move
	Answer
	// Succeeded is set if the call has had its effect.
	Succeeded bool
}

// Fail returns the answer that gives the caller an error. For a request, one of the
// Kubernetes API comes as the server's response, and any other as the connection's.
func (c *Call) Fail(err error) Answer {
	c.Entry.Err = err
	switch status := apierrors.APIStatus(nil); {
	case !errors.As(err, &status):
		return Answer{Err: err}
	case c.Request == nil:
		return Answer{Err: errors.New(err.Error())}
	}
	response := apiserver.ErrorResponse(c.Request, err)
	c.Entry.Code = response.Code
	return Answer{Response: HTTP(response)}
}

// Verb is the request's, or "call".
func (c *Call) Verb() string {
	if c.Request == nil {
		return "call"
	}
	return c.Request.Verb
}

// IsLease reports whether the call is a request about a Lease.
func (c *Call) IsLease() bool {
	return c.Request != nil && isLease(c.Request.GVR.Group, c.Request.GVR.Resource)
}

// Class returns the traits of the call's point.
func (c *Call) Class() schedule.Class {
	switch c.Verb() {
	case "get", "list", "watch":
		return schedule.Request
	case "update", "patch":
		return schedule.Request | schedule.Write | schedule.Update
	default:
		return schedule.Request | schedule.Write
	}
}

func (c *Call) point() schedule.Point {
	p := schedule.Point{
		Class: c.Class(), Lane: c.Process.Name + " " + c.caller(), Name: c.Name, Shape: c.caller() + " " + c.shape, Kind: c.Entry.Object.Kind,
	}
	if c.Verb() == "list" || c.Verb() == "watch" {
		p.Lane = c.Name
	}
	return p
}

func (c *Call) identify() {
	q := c.Request
	c.shape = q.Verb + " " + strings.TrimSuffix(q.GVR.Resource+"/"+q.Subresource, "/")
	target := q.Name
	if q.Namespace != "" {
		target = q.Namespace + "/" + q.Name
	}
	c.Name = strings.TrimSpace(c.caller() + " " + c.shape + " " + target)
	if q.Name == "" && c.Reconcile != nil {
		c.Name += " for " + c.Reconcile.Key
	}
}

// caller names the controller, or else the process.
func (c *Call) caller() string {
	if c.Reconcile != nil {
		return c.Reconcile.Controller
	}
	return c.Process.Name
}

// detail and body order calls of one name. A watch's timeout is random, so it plays no part.
func (c *Call) detail() string {
	switch {
	case c.Reconcile != nil:
		return c.Reconcile.Key + " " + c.Process.Name
	case c.Request == nil:
		return ""
	case c.informer != nil:
		return c.scope() + c.informer.Flavour()
	default:
		return c.scope() + c.Request.Accept
	}
}

func (c *Call) body() []byte {
	if c.Request == nil {
		return nil
	}
	return c.Request.Body
}

// scope is what a list or a watch covers.
func (c *Call) scope() string {
	return c.Request.Path + "?" + c.Request.Query.Get("labelSelector") + "&" + c.Request.Query.Get("fieldSelector")
}

// Writer returns the call's operator as the author of what the entry changes.
func (c *Call) Writer(entry *trace.Entry) apiserver.Writer {
	by := c.Request.By
	by.Tag = &author{Writer: trace.Writer{Role: trace.ByOperator, Name: c.caller(), Operator: c.Process.Name, Reconcile: c.Reconcile}, entry: entry}
	return by
}
