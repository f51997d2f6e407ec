package engine

import (
	"errors"
	"net"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// otherWriter is the field manager of the conflict and drift faults.
const otherWriter = "another-writer"

// strikeError fails a call before it is served, and in a burst the next ones of its name.
func (r *run) strikeError(m *move, d *schedule.Departure) {
	if m.call == nil {
		return
	}
	m.call.failure = d
	r.fired(d, m.call.entry)
	if m.lane != nil {
		// An informer backs off for up to a minute, so a burst would only idle the run away.
		m.lane.cutAt = time.Now()
	} else if d.Moves > 1 {
		if m.process.bursts == nil {
			m.process.bursts = map[string]*schedule.Departure{}
		}
		rest := *d
		rest.Moves--
		m.process.bursts[m.call.name] = &rest
	}
}

func (r *run) continueBurst(m *move) bool {
	d := m.process.bursts[m.call.name]
	if d != nil {
		delete(m.process.bursts, m.call.name)
		m.strikes = append(m.strikes, d)
	}
	return d != nil
}

func (r *run) strikeLostReply(m *move, d *schedule.Departure) {
	if m.call != nil {
		m.call.lost = d
	}
}

// strikeConflict has another writer move the version of the object that a call is about to write.
func (r *run) strikeConflict(m *move, d *schedule.Departure) {
	if m.call == nil {
		return
	}
	object := m.call.entry.Object
	resource, known := r.server.ResourceFor(schema.GroupKind{Group: object.Group, Kind: object.Kind})
	if record := r.ledger.Get(object); !known || record == nil || record.Object == nil {
		return
	}
	entry := r.recordFault(d, &trace.Entry{Actor: m.call.operator, Object: object})
	r.server.Touch(faultWriter(entry), resource, object.Namespace, object.Name)
	r.drain()
}

func faultWriter(entry *trace.Entry) apiserver.Writer {
	return apiserver.Writer{Manager: otherWriter, Tag: &author{Writer: trace.Writer{Role: trace.ByFault, Name: "another writer"}, entry: entry}}
}

// answerFault returns the error that a failed or lost call gets. Only a 429 says
// Retry-After: client-go would quietly repeat a write whose reply was lost.
func (r *run) answerFault(c *call, d *schedule.Departure) answer {
	var err error
	switch d.Variant {
	case schedule.Reset:
		c.entry.Err = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}
		return answer{err: c.entry.Err}
	case schedule.TooManyRequests:
		err = apierrors.NewTooManyRequests("too many requests, please try again later", 1)
	case schedule.Unavailable:
		err = apierrors.NewServiceUnavailable("the server is currently unable to handle the request")
	case schedule.Timeout:
		err = apierrors.NewTimeoutError("request did not complete within the allotted timeout", 0)
	default:
		err = apierrors.NewInternalError(errors.New("the storage did not answer"))
	}
	if c.request == nil {
		c.entry.Err = err
		return answer{err: errors.New(err.Error())} // It is no error of the Kubernetes API.
	}
	return r.answerError(c, err)
}
