package world

import (
	"context"
	"io"
	"sync"

	"github.com/reconsim/reconsim/sim/internal/host"
)

// A stream is the body of a watch. The scheduler never waits for its reader.
type stream struct {
	ctx, fence context.Context
	more       chan struct{}

	mu            sync.Mutex
	unread        [][]byte
	ended, closed bool

	// rest is what Read has left of a frame.
	rest []byte
}

var _ host.Frames = (*stream)(nil)

func newStream(ctx, fence context.Context) *stream {
	return &stream{ctx: ctx, fence: fence, more: make(chan struct{}, 1)}
}

func (s *stream) Read(p []byte) (n int, err error) {
	if len(s.rest) == 0 && len(p) > 0 {
		s.rest, err = s.Next()
	}
	n = copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, err
}

func (s *stream) Next() ([]byte, error) {
	for {
		switch frame, over := s.take(); {
		case frame != nil:
			return frame, nil
		case over:
			return nil, io.EOF
		}
		select {
		case <-s.more:
		case <-s.fence.Done():
			return nil, io.EOF
		case <-s.ctx.Done():
			return nil, s.ctx.Err()
		}
	}
}

func (s *stream) take() (frame []byte, over bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unread) > 0 {
		frame, s.unread[0], s.unread = s.unread[0], nil, s.unread[1:]
	}
	return frame, s.ended || s.closed
}

func (s *stream) Close() error {
	s.change(func() { s.closed = true })
	return nil
}

func (s *stream) write(frame []byte) {
	if len(frame) > 0 {
		s.change(func() { s.unread = append(s.unread, frame) })
	}
}

func (s *stream) end() { s.change(func() { s.ended = true }) }

func (s *stream) change(f func()) {
	s.mu.Lock()
	f()
	s.mu.Unlock()
	select {
	case s.more <- struct{}{}:
	default:
	}
}

// gone reports whether the client has stopped reading.
func (s *stream) gone() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed || s.ctx.Err() != nil
}
