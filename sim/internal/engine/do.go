package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/step"
)

const (
	// doLimit is the virtual time after which a Do step is taken never to return.
	doLimit = 30 * 24 * time.Hour
	// webhookWait is how long a Do step's request waits for a webhook's operator to be back.
	webhookWait = 10 * time.Minute
)

// do runs a step's function. Its requests go before all other moves. If it
// sleeps, the run is healed until it returns: its timeouts know nothing of faults.
func (r *run) do(s *step.Step) bool {
	if !r.recoverFor(s) {
		return false
	}
	r.doing = r.recordStep(s)
	c, err := r.userClient()
	done := err != nil
	if !done {
		ctx := context.WithValue(r.ctx, userKey{}, s)
		r.perform(true, func() { r.guarded(s.Title(), func() { err = s.Do(ctx, c) }) }, func() { done = true })
	}
	began, resume := time.Now(), func() {}
	defer func() { resume() }()
	r.until(func(now time.Time, _ bool) (bool, time.Time) {
		if !done && r.userCalls == 0 && !r.healed.Load() {
			resume = r.heal()
			r.outcome.Sleepers = append(r.outcome.Sleepers, s.Index)
		}
		return done || now.Sub(began) >= doLimit, began.Add(doLimit)
	})
	r.advanced += time.Since(began)
	if !done {
		r.end(Result{Err: &StepError{Step: s, Err: fmt.Errorf("it had not returned after %s of virtual time", doLimit)}})
	} else if err != nil {
		r.end(Result{Err: &StepError{Step: s, Err: err}})
	}
	return !r.over
}

// recoverFor lets the operators get over the faults so far, before a step that is
// known to wait for them. Backoff alone can outlast any timeout of the user's.
func (r *run) recoverFor(s *step.Step) bool {
	if len(r.Fired) == 0 || r.Yardstick == nil || !r.Yardstick.Sleeps(s.Index) {
		return true
	}
	defer r.heal()()
	return r.rest(min(r.Quiet, probeQuiet))
}

func (r *run) userClient() (client.Client, error) {
	if r.user != nil {
		return r.user, nil
	}
	config := host.ConfigFor(userManager, userTransport{r})
	httpClient := &http.Client{Transport: userTransport{r}}
	mapper, err := host.NewMapper(r.Mapper, config, httpClient)
	if err == nil {
		r.user, err = client.New(config, client.Options{Scheme: r.Scheme, Mapper: mapper, HTTPClient: httpClient})
	}
	return r.user, err
}

// userTransport carries the requests of Do steps.
type userTransport struct{ r *run }

func (t userTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	r := t.r
	q, err := apiserver.ParseRequest(request)
	switch {
	case err != nil:
		return nil, err
	case q.Verb == "watch":
		return nil, errors.New("a Do step cannot watch; poll instead, which takes only virtual time")
	case q.Verb == "" || q.Verb == "get" || q.Verb == "list":
		return httpResponse(r.server.Serve(q)), nil
	}
	c := &call{ctx: request.Context(), request: q, answered: make(chan answer, 1)}
	giveUp := time.Now().Add(webhookWait)
	r.arrive(arrival{name: q.Verb + " " + q.Path, body: q.Body, admit: func() {
		r.userCalls++
		r.offerUserCall(c, time.Time{}, giveUp)
	}})
	a := c.wait(r.ctx)
	return a.response, a.err
}

func (r *run) offerUserCall(c *call, at, giveUp time.Time) {
	r.push(&move{rank: userRank, afterTime: at, pinned: true, make: func() {
		manager := c.request.Query.Get("fieldManager")
		if c.request.By = userWriter(r.doing); manager != "" {
			c.request.By.Manager = manager
		}
		var response *apiserver.Response
		r.perform(false, func() { response = r.server.Serve(c.request) }, func() {
			if response.Err != nil && strings.Contains(response.Err.Error(), "webhook") && r.serving() < len(r.operators) && time.Now().Before(giveUp) {
				r.offerUserCall(c, time.Now().Add(time.Second), giveUp)
				return
			}
			r.userCalls--
			c.answered <- answer{response: httpResponse(response)}
		})
	}})
}
