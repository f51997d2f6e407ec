package engine

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A call is a request to the API server, or with an effect instead a call of an
// external service.
type call struct {
	ctx       context.Context
	process   *process
	operator  string
	reconcile *trace.Reconcile
	informer  *host.Informer
	lane      *lane

	request *apiserver.Request
	effect  func() error
	// name is the same for the same call in another run, and shape for all that do the same to a kind.
	name, shape string
	nth         int

	// denied, or else failure, keeps the call from being served. lost replaces its answer.
	denied        *denial
	failure, lost *schedule.Departure
	// afterwards are the departures that wait for the call to be served.
	afterwards []*schedule.Departure
	entry      *trace.Entry

	answered  chan answer
	abandoned atomic.Bool
}

// An answer is what a caller gets back.
type answer struct {
	response *http.Response
	err      error
}

func (c *call) identify() {
	q := c.request
	c.shape = q.Verb + " " + strings.TrimSuffix(q.GVR.Resource+"/"+q.Subresource, "/")
	target := q.Name
	if q.Namespace != "" {
		target = q.Namespace + "/" + q.Name
	}
	c.name = strings.TrimSpace(c.caller() + " " + c.shape + " " + target)
	if q.Name == "" && c.reconcile != nil {
		c.name += " for " + c.reconcile.Key
	}
}

// caller names the controller, or else the operator.
func (c *call) caller() string {
	if c.reconcile != nil {
		return c.reconcile.Controller
	}
	return c.operator
}

// detail and body order calls of one name. A watch's timeout is random, so it plays no part.
func (c *call) detail() string {
	switch {
	case c.request == nil && c.reconcile == nil:
		return ""
	case c.reconcile != nil:
		return c.reconcile.Key
	case c.informer != nil:
		return c.scope() + c.informer.Flavour()
	default:
		return c.scope() + c.request.Accept
	}
}

func (c *call) body() []byte {
	if c.request == nil {
		return nil
	}
	return c.request.Body
}

// scope is what a list or a watch covers.
func (c *call) scope() string {
	return c.request.Path + "?" + c.request.Query.Get("labelSelector") + "&" + c.request.Query.Get("fieldSelector")
}

func (c *call) verb() string {
	if c.request == nil {
		return "call"
	}
	return c.request.Verb
}

func (c *call) point() schedule.Point {
	p := schedule.Point{Class: schedule.Request, Lane: c.operator + " " + c.caller(), Name: c.name, Shape: c.caller() + " " + c.shape}
	switch c.verb() {
	case "get":
	case "list", "watch":
		p.Lane = c.name
	case "update", "patch":
		p.Class |= schedule.Write | schedule.Update
	default:
		p.Class |= schedule.Write
	}
	return p
}

// sign marks the request as its operator's.
func (c *call) sign() {
	c.request.By.Tag = &author{Writer: trace.Writer{Role: trace.ByOperator, Name: c.caller(), Operator: c.operator, Reconcile: c.reconcile}, entry: c.entry}
}
