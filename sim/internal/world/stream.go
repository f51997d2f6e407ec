package world

import (
	"context"
	"io"
	"sync"
)

// A stream is the body of a watch. The scheduler never waits for its reader.
type stream struct {
	ctx, fence context.Context
	more       chan struct{}

	mu            sync.Mutex
	unread        []byte
	ended, closed bool
}

func newStream(ctx, fence context.Context) *stream {
	return &stream{ctx: ctx, fence: fence, more: make(chan struct{}, 1)}
}

func (s *stream) Read(p []byte) (int, error) {
	for {
		s.mu.Lock()
		n, over := copy(p, s.unread), s.ended || s.closed
		s.unread = s.unread[n:]
		s.mu.Unlock()
		switch {
		case n > 0 || len(p) == 0:
			return n, nil
		case over:
			return 0, io.EOF
		}
		select {
		case <-s.more:
		case <-s.fence.Done():
			return 0, io.EOF
		case <-s.ctx.Done():
			return 0, s.ctx.Err()
		}
	}
}

func (s *stream) Close() error {
	s.change(func() { s.closed = true })
	return nil
}

func (s *stream) write(frame []byte) {
	s.change(func() {
		if len(s.unread) == 0 {
			s.unread = frame[:len(frame):len(frame)] // Other watches share the frame.
		} else {
			s.unread = append(s.unread, frame...)
		}
	})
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
