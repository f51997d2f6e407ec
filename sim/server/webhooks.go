package server

import (
	"fmt"
	"net/http"
	"sync"
)

// A webhookClient calls the webhooks that configurations and CRDs name, if they are on this machine.
type webhookClient struct {
	transports sync.Map // by CA bundle
}

func (c *webhookClient) call(request *http.Request, caBundle []byte) (*http.Response, error) {
	if host := request.URL.Hostname(); !isLoopback(host) {
		return nil, fmt.Errorf("the simulated cluster has no network, so %s cannot be reached: give the webhook a clientConfig.url on 127.0.0.1", host)
	}
	transport, ok := c.transports.Load(string(caBundle))
	if !ok {
		transport, _ = c.transports.LoadOrStore(string(caBundle), &http.Transport{TLSClientConfig: trusting(caBundle), ForceAttemptHTTP2: true})
	}
	return transport.(*http.Transport).RoundTrip(request)
}

func (c *webhookClient) close() {
	for _, transport := range c.transports.Range {
		transport.(*http.Transport).CloseIdleConnections()
	}
}
