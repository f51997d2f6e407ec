package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	slow      = "slow"
	apiError  = "api-error"
	lostReply = "lost-reply"
	conflict  = "conflict"
	// requestOdds says that a fault hits one request in so many.
	requestOdds = 5
)

var requestFaults = []string{slow, apiError, lostReply, conflict}

// failures are the errors of a request that was not served. A lost reply never gets the first, since a client may then repeat the write unasked.
var failures = []error{
	apierrors.NewTooManyRequests("too many requests, please try again later", 1),
	apierrors.NewInternalError(errors.New("the storage did not answer")),
	apierrors.NewServiceUnavailable("the server is currently unable to handle the request"),
	apierrors.NewTimeoutError("request did not complete within the allotted timeout", 0),
}

// A strike is what happens to one request.
type strike struct {
	fault   string
	delay   time.Duration
	failure error
}

// Serve answers a request of the operator, perhaps with a fault.
func (s *Session) Serve(ctx context.Context, api *apiserver.Server, q *apiserver.Request) *apiserver.Response {
	q.By.Tag = byOperator
	kind, known := api.KindFor(q.GVR)
	if !known || q.Verb == "watch" || isBackground(q.GVR.Resource) {
		return api.Serve(q)
	}
	object := trace.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: q.Namespace, Name: q.Name}
	hit := s.strikeRequest(q.Verb, object)
	switch hit.fault {
	case apiError:
		return apiserver.ErrorResponse(q, hit.failure)
	case slow:
		sleep(ctx, hit.delay)
	case conflict:
		if resource, stored := api.ResourceFor(kind.GroupKind()); stored {
			api.Touch(apiserver.Writer{Manager: "another-writer", Tag: byFault}, resource, q.Namespace, q.Name)
		}
	}
	response := api.Serve(q)
	if hit.fault == lostReply {
		return apiserver.ErrorResponse(q, hit.failure)
	}
	s.followAnswer(q, object, response)
	return response
}

func (s *Session) strikeRequest(verb string, object trace.Ref) strike {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = time.Now()
	s.explored.Moves++
	fitting := []string{slow, apiError}
	if verb != "get" && verb != "list" {
		fitting = append(fitting, lostReply)
	}
	if slices.Contains([]string{"update", "patch"}, verb) {
		fitting = append(fitting, conflict)
	}
	hit := strike{fault: s.draw(fitting, requestOdds)}
	var outcome string
	switch hit.fault {
	case "":
		return hit
	case slow:
		hit.delay = s.delay()
		outcome = fmt.Sprint("takes ", hit.delay)
	case apiError:
		hit.failure = failures[s.dice.IntN(len(failures))]
		outcome = fmt.Sprint("fails: ", hit.failure)
	case lostReply:
		hit.failure = failures[1+s.dice.IntN(len(failures)-1)]
		outcome = "is served, but the reply is lost"
	}
	s.fired(hit.fault, object, fmt.Sprintf("the request to %s %s %s", verb, object, cmp.Or(outcome, "comes just after another writer's")))
	return hit
}

func sleep(ctx context.Context, d time.Duration) {
	if d > 0 {
		ctx, cancel := context.WithTimeout(ctx, d)
		defer cancel()
		<-ctx.Done()
	}
}
