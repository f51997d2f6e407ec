package suite

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// changes wakes those who wait for a cluster to change. The zero value is ready.
type changes struct {
	mu      sync.Mutex
	waiting chan struct{}
}

func (c *changes) next() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting = make(chan struct{})
	}
	return c.waiting
}

func (c *changes) announce() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting != nil {
		close(c.waiting)
		c.waiting = nil
	}
}

// respond is world.HTTP for a response that may be a watch, which then never lags.
func (c *changes) respond(ctx, open context.Context, request *apiserver.Request, response *apiserver.Response) *http.Response {
	answer := world.HTTP(response)
	if response.Watch == nil {
		return answer
	}
	w := &watchBody{watch: response.Watch, changes: c, ctx: ctx}
	w.open, w.close = context.WithCancel(open)
	if seconds, _ := strconv.ParseInt(request.Query.Get("timeoutSeconds"), 10, 32); seconds > 0 {
		time.AfterFunc(time.Duration(seconds)*time.Second, w.close)
	}
	answer.Body, answer.ContentLength = w, -1
	return answer
}

// A watchBody takes events from the server as its client reads them.
type watchBody struct {
	watch     *apiserver.Watch
	changes   *changes
	ctx, open context.Context
	close     context.CancelFunc
	unread    []byte
	ended     bool
}

func (w *watchBody) Read(p []byte) (int, error) {
	for len(w.unread) == 0 {
		changed := w.changes.next()
		switch {
		case w.ctx.Err() != nil:
			return 0, w.ctx.Err()
		case w.ended || w.watch.Done():
			return 0, io.EOF
		}
		if w.unread = w.watch.Next(); w.unread != nil || w.watch.Done() {
			continue
		}
		select {
		case <-changed:
		case <-w.ctx.Done():
		case <-w.open.Done():
			w.unread, w.ended = w.watch.Bookmark(), true
		}
	}
	n := copy(p, w.unread)
	w.unread = w.unread[n:]
	return n, nil
}

func (w *watchBody) Close() error {
	w.watch.Stop()
	w.close()
	return nil
}
