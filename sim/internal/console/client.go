package console

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/gorilla/websocket"
	"k8s.io/apimachinery/pkg/util/httpstream"
	"k8s.io/apimachinery/pkg/util/httpstream/spdy"
	clientwebsocket "k8s.io/client-go/transport/websocket"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/memnet"
)

// Wrap is a rest.Config's WrapTransport. client-go runs commands through transports of its
// own, which dial a real socket. In their place, this hands them a connection in memory.
func (c *Console) Wrap(transport http.RoundTripper) http.RoundTripper {
	connect := func(ctx context.Context) net.Conn {
		return c.Connect(ctx, func(plain net.Conn) net.Conn { return plain })
	}
	if holder, ok := transport.(*clientwebsocket.RoundTripper); ok {
		return memnet.Transport(func(request *http.Request) (response *http.Response, err error) {
			holder.Conn, response, err = dialWebSocket(request, connect(request.Context()))
			return response, err
		})
	}
	if held := compat.SPDYConnection(transport); held != nil {
		return memnet.Transport(func(request *http.Request) (*http.Response, error) {
			*held = connect(request.Context())
			return upgradeToSPDY(request.Clone(request.Context()), *held)
		})
	}
	return transport
}

func upgradeToSPDY(request *http.Request, conn net.Conn) (*http.Response, error) {
	request.Header.Set(httpstream.HeaderConnection, httpstream.HeaderUpgrade)
	request.Header.Set(httpstream.HeaderUpgrade, spdy.HeaderSpdy31)
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	return http.ReadResponse(bufio.NewReader(conn), request)
}

func dialWebSocket(request *http.Request, conn net.Conn) (*websocket.Conn, *http.Response, error) {
	dialer := websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return conn, nil }}
	target := *request.URL
	target.Scheme = "ws"
	upgraded, response, err := dialer.DialContext(request.Context(), target.String(), request.Header)
	if errors.Is(err, websocket.ErrBadHandshake) {
		why, _ := io.ReadAll(response.Body) // The dialer has it in memory.
		return nil, nil, &httpstream.UpgradeFailureError{Cause: fmt.Errorf("%w (%s): %s", err, response.Status, why)}
	}
	return upgraded, response, err
}
