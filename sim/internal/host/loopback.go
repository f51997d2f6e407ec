package host

import "net/http"

// An idle connection waits on its socket, which keeps virtual time from moving.
// So in a run the default transport keeps no plain HTTP connection alive, which
// lets an operator call a test's own server. Outside a run it is as it was.
func init() {
	if transport, ok := http.DefaultTransport.(*http.Transport); ok {
		transport.RegisterProtocol("http", oneShot{})
	}
}

type oneShot struct{}

func (oneShot) RoundTrip(request *http.Request) (*http.Response, error) {
	if active() == nil {
		return nil, http.ErrSkipAltProtocol
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	return transport.RoundTrip(request)
}
