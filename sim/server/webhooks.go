package server

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
)

// A webhookClient calls the webhooks and the API servers that the cluster's objects name, if they are on this machine.
type webhookClient struct {
	transports sync.Map // by destination
}

// A destination is the name that a server's certificate must have, and who must have signed it.
type destination struct{ name, caBundle string }

func (c *webhookClient) call(request *http.Request, caBundle []byte) (*http.Response, error) {
	if host := request.URL.Hostname(); !isLoopback(host) {
		return nil, fmt.Errorf("the simulated cluster has no network, so %s cannot be reached: give the webhook a clientConfig.url on 127.0.0.1", host)
	}
	to := destination{name: (&url.URL{Host: request.Host}).Hostname(), caBundle: string(caBundle)}
	transport, ok := c.transports.Load(to)
	if !ok {
		config := trusting(caBundle)
		config.ServerName, config.InsecureSkipVerify = to.name, to.caBundle == webhook.AnyCertificate
		transport, _ = c.transports.LoadOrStore(to, &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true})
	}
	return transport.(*http.Transport).RoundTrip(request)
}

func (c *webhookClient) close() {
	for _, transport := range c.transports.Range {
		transport.(*http.Transport).CloseIdleConnections()
	}
}
