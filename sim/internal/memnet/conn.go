package memnet

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// Pipe returns the two ends of a connection.
func Pipe(from, to net.Addr) (client, server net.Conn) {
	up, down := &stream{changed: make(chan struct{})}, &stream{changed: make(chan struct{})}
	return &conn{in: down, out: up, local: from, remote: to}, &conn{in: up, out: down, local: to, remote: from}
}

// A stream is one direction of a connection.
type stream struct {
	mu                         sync.Mutex
	data                       []byte
	writerClosed, readerClosed bool
	deadline                   time.Time
	// changed is closed, and made anew, at each change.
	changed chan struct{}
}

func (s *stream) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

// take reads what is there. If the reader has to wait, it returns for what.
func (s *stream) take(p []byte) (n int, wait func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed, deadline := s.changed, s.deadline
	switch {
	case s.readerClosed:
		return 0, nil, net.ErrClosed
	case !deadline.IsZero() && !time.Now().Before(deadline):
		return 0, nil, os.ErrDeadlineExceeded
	case len(s.data) > 0 || len(p) == 0:
		n = copy(p, s.data)
		s.data = s.data[n:]
		return n, nil, nil
	case s.writerClosed:
		return 0, nil, io.EOF
	case deadline.IsZero():
		return 0, func() { <-changed }, nil
	}
	return 0, func() {
		select {
		case <-changed:
		case <-time.After(time.Until(deadline)):
		}
	}, nil
}

type conn struct {
	in, out       *stream
	local, remote net.Addr
}

func (c *conn) Read(p []byte) (int, error) {
	for {
		n, wait, err := c.in.take(p)
		if wait == nil {
			return n, err
		}
		wait()
	}
}

func (c *conn) Write(p []byte) (n int, err error) {
	c.out.change(func() {
		switch {
		case c.out.writerClosed:
			err = net.ErrClosed
		case c.out.readerClosed:
			err = &net.OpError{Op: "write", Net: c.local.Network(), Source: c.local, Addr: c.remote, Err: syscall.EPIPE}
		default:
			c.out.data, n = append(c.out.data, p...), len(p)
		}
	})
	return n, err
}

func (c *conn) Close() error {
	c.in.change(func() { c.in.readerClosed = true })
	return c.CloseWrite()
}

func (c *conn) CloseWrite() error {
	c.out.change(func() { c.out.writerClosed = true })
	return nil
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.in.change(func() { c.in.deadline = t })
	return nil
}

func (c *conn) SetDeadline(t time.Time) error    { return c.SetReadDeadline(t) }
func (c *conn) SetWriteDeadline(time.Time) error { return nil }
func (c *conn) LocalAddr() net.Addr              { return c.local }
func (c *conn) RemoteAddr() net.Addr             { return c.remote }
