package engine

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// webhookWait is how long a Do step's request waits for a webhook to be back.
const webhookWait = 10 * time.Minute

func (r *run) userClient() (client.Client, error) {
	if r.user.client != nil {
		return r.user.client, nil
	}
	config := host.ConfigFor(userManager, userTransport{r})
	httpClient := &http.Client{Transport: userTransport{r}}
	mapper, err := host.NewMapper(r.Mapper, config, httpClient)
	if err == nil {
		r.user.client, err = client.New(config, client.Options{Scheme: r.Scheme, Mapper: mapper, HTTPClient: httpClient})
	}
	return r.user.client, err
}

// userTransport carries the requests of Do steps.
type userTransport struct{ r *run }

func (t userTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	d := t.r.user.doing.Load()
	q, err := apiserver.ParseRequest(request)
	switch {
	case err != nil:
		return nil, err
	case q.Verb == "watch":
		return nil, errors.New("a Do step cannot watch; poll instead, which takes only virtual time")
	case q.Verb == "get" || q.Verb == "list":
		d.look()
		fallthrough
	case q.Verb == "":
		return world.HTTP(d.Server.Serve(q)), nil
	}
	answered, giveUp := make(chan *apiserver.Response, 1), time.Now().Add(webhookWait)
	d.Arrive(loop.Arrival{Name: q.Verb + " " + q.Path, Body: q.Body, Admit: func() {
		d.calls++
		d.offerWrite(q, time.Time{}, giveUp, answered)
	}})
	select {
	case response := <-answered:
		return world.HTTP(response), nil
	case <-d.Context().Done():
		return nil, errors.New("the run has ended")
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}

func (d *doing) offerWrite(q *apiserver.Request, at, giveUp time.Time, answered chan<- *apiserver.Response) {
	d.Push(&loop.Move{Name: "the user's " + q.Verb, Rank: loop.First, NotBefore: at, Pinned: true, Do: func() {
		q.By = userWriter(d.entry)
		q.By.Manager = cmp.Or(q.Query.Get("fieldManager"), userManager)
		var response *apiserver.Response
		d.Perform(func() { response = d.Server.Serve(q) }, func() {
			if compat.IsWebhookDown(response.Err) && d.Reachable() < len(d.Replicas) && time.Now().Before(giveUp) {
				d.offerWrite(q, time.Now().Add(time.Second), giveUp, answered)
				return
			}
			d.calls--
			d.wrote()
			answered <- response
		})
	}})
}
