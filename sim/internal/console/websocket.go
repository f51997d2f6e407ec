package console

import (
	"net/http"

	"github.com/gorilla/websocket"
	"k8s.io/apimachinery/pkg/util/remotecommand"
)

// In a webSocketSession, each message begins with the number of its stream.
type webSocketSession struct {
	conn    *websocket.Conn
	request *http.Request
}

func openWebSocket(w http.ResponseWriter, request *http.Request) session {
	upgrader := websocket.Upgrader{Subprotocols: []string{remotecommand.StreamProtocolV5Name}}
	conn, err := upgrader.Upgrade(w, request, nil)
	if err != nil {
		return nil
	}
	return webSocketSession{conn, request}
}

func (s webSocketSession) readStdin() (data []byte) {
	for open := asks(s.request, "stdin"); open; {
		switch _, message, err := s.conn.ReadMessage(); {
		case err != nil:
			open = false
		case len(message) < 2:
		case message[0] == remotecommand.StreamStdIn:
			data = append(data, message[1:]...)
		case message[0] == remotecommand.StreamClose:
			open = message[1] != remotecommand.StreamStdIn
		}
	}
	return data
}

func (s webSocketSession) finish(stdout, stderr, status []byte) {
	send := func(stream byte, wanted bool, data []byte) {
		if wanted && len(data) > 0 {
			_ = s.conn.WriteMessage(websocket.BinaryMessage, append([]byte{stream}, data...)) // It fails only if the client has gone.
		}
	}
	send(remotecommand.StreamStdOut, asks(s.request, "stdout"), stdout)
	send(remotecommand.StreamStdErr, asks(s.request, "stderr") && !asks(s.request, "tty"), stderr)
	send(remotecommand.StreamErr, true, status)
	_ = s.conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
	for { // The client's last messages must find the connection open.
		if _, _, err := s.conn.NextReader(); err != nil {
			_ = s.conn.Close()
			return
		}
	}
}
