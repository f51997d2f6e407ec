package console

import (
	"io"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/httpstream"
	"k8s.io/apimachinery/pkg/util/httpstream/spdy"
	"k8s.io/apimachinery/pkg/util/remotecommand"
)

type spdySession struct {
	conn    httpstream.Connection
	streams map[string]httpstream.Stream
}

// openSPDY returns nil unless the client opens each stream that it has asked for.
func openSPDY(w http.ResponseWriter, request *http.Request) session {
	if _, err := httpstream.Handshake(request, w, []string{remotecommand.StreamProtocolV4Name}); err != nil {
		return nil
	}
	type opening struct {
		httpstream.Stream
		answered <-chan struct{}
	}
	tty, wanted := asks(request, "tty"), 0
	for _, has := range []bool{true, asks(request, "stdin"), asks(request, "stdout"), asks(request, "stderr") && !tty, tty} {
		if has {
			wanted++
		}
	}
	opened := make(chan opening, wanted)
	s := spdySession{streams: map[string]httpstream.Stream{}}
	s.conn = spdy.NewResponseUpgrader().UpgradeResponse(w, request, func(stream httpstream.Stream, answered <-chan struct{}) error {
		opened <- opening{stream, answered}
		return nil
	})
	if s.conn == nil {
		return nil
	}
	for range wanted {
		select {
		case o := <-opened:
			<-o.answered
			s.streams[o.Headers().Get(corev1.StreamType)] = o.Stream
		case <-s.conn.CloseChan():
			return nil
		}
	}
	return s
}

func (s spdySession) readStdin() (data []byte) {
	if stdin := s.streams[corev1.StreamTypeStdin]; stdin != nil {
		data, _ = io.ReadAll(stdin) // A command gets what came before the break.
	}
	return data
}

func (s spdySession) finish(stdout, stderr, status []byte) {
	for i, name := range []string{corev1.StreamTypeStdout, corev1.StreamTypeStderr, corev1.StreamTypeError} {
		if stream := s.streams[name]; stream != nil {
			// These fail only if the client has gone.
			if data := [][]byte{stdout, stderr, status}[i]; len(data) > 0 {
				_, _ = stream.Write(data)
			}
			_ = stream.Close()
		}
	}
	<-s.conn.CloseChan()
	_ = s.conn.Close()
}
