package console

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/gorilla/websocket"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/memnet"
	"github.com/reconsim/reconsim/sim/internal/phrase"
)

// Connect returns a connection to the API server, on which one command can be run. Its moves belong
// to whatever ctx does. secure puts TLS around the server's end, or returns that as it is.
func (c *Console) Connect(ctx context.Context, secure func(net.Conn) net.Conn) net.Conn {
	near, far := memnet.Pipe(address, address)
	server := &http.Server{
		Handler: http.HandlerFunc(c.serveExec), ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
	}
	server.SetKeepAlivesEnabled(false)
	_ = server.Serve(&oneConnection{secure(far)}) // It returns once that has been accepted.
	return near
}

var address = &net.UnixAddr{Net: "unix", Name: "the API server"}

type oneConnection struct{ conn net.Conn }

func (l *oneConnection) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (*oneConnection) Close() error   { return nil }
func (*oneConnection) Addr() net.Addr { return address }

// A session is the streams of one command. Writing to one that was not asked for does nothing.
type session interface {
	readStdin() []byte
	// finish sends what the command printed and its status, and closes the connection.
	finish(stdout, stderr, status []byte)
}

func (c *Console) serveExec(w http.ResponseWriter, request *http.Request) {
	if !c.admit(w, request) {
		return
	}
	open := openSPDY
	if websocket.IsWebSocketUpgrade(request) {
		open = openWebSocket
	}
	s := open(w, request)
	if s == nil {
		return
	}
	// The connection's end cancels the request, but a command that has begun goes on.
	request = request.WithContext(context.WithoutCancel(request.Context()))
	command, output := Command{Args: request.URL.Query()["command"], Stdin: s.readStdin()}, Output{}
	doing := fmt.Sprintf("run %q in", phrase.Cut(strings.Join(command.Args[:min(len(command.Args), 1)], ""), 40)) // Its arguments may hold a password.
	err := c.call(request, doing, func(pod *corev1.Pod, container string) (err error) {
		command.Pod, command.Container = pod, container
		output, err = c.Exec(request.Context(), command)
		return err
	})
	if err != nil {
		output = Output{}
	}
	status, _ := json.Marshal(statusOf(output.ExitCode, err)) // A status always has a JSON form.
	s.finish([]byte(output.Stdout), []byte(output.Stderr), status)
}

// admit passes the request to the API server, and answers it unless the command may run.
func (c *Console) admit(w http.ResponseWriter, request *http.Request) bool {
	asked := request.Clone(request.Context())
	asked.Header.Set("Accept", apiserver.AdmitExec)
	response, err := c.Cluster.RoundTrip(asked)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK && podPath.MatchString(request.URL.Path) {
		return true
	}
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(w, response.Body)
	return false
}

func statusOf(exitCode int, err error) metav1.Status {
	switch {
	case err != nil:
		return metav1.Status{Status: metav1.StatusFailure, Reason: metav1.StatusReasonInternalError, Message: "error executing command in container: " + err.Error()}
	case exitCode == 0:
		return metav1.Status{Status: metav1.StatusSuccess}
	}
	return metav1.Status{
		Status: metav1.StatusFailure, Reason: remotecommand.NonZeroExitCodeReason, Message: fmt.Sprint("command terminated with exit code ", exitCode),
		Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(exitCode)}}},
	}
}

// asks reports whether a request has a stream, or a terminal.
func asks(request *http.Request, option string) bool {
	wanted, _ := strconv.ParseBool(request.URL.Query().Get(option))
	return wanted
}
