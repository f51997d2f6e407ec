package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

var (
	token = os.Getenv(tokenVariable)
	// The program may replace os.Stdout before it calls Serve.
	toParent = os.Stdout
)

// IsWorker reports whether a [Pool] started this process.
func IsWorker() bool { return token != "" }

// A Session is a worker's work on one campaign.
type Session struct {
	campaign string
	requests chan *request
	replies  chan json.RawMessage
	// open is the request that has yet to be answered, which may be for another campaign.
	open   *request
	growth growth
}

type sessionKey struct{}

// SessionOf returns the session of a context, or nil.
func SessionOf(ctx context.Context) *Session {
	s, _ := ctx.Value(sessionKey{}).(*Session)
	return s
}

// Serve is a worker's life, and exits the process. It calls work whenever the tasks turn to another
// campaign. That is to answer those of its context's [Session]. Its error answers the open one.
func Serve(work func(ctx context.Context, campaign string) error) {
	// Where Ctrl-C reaches a worker too, it is the parent's to act on.
	signal.Ignore(os.Interrupt)
	_ = os.Unsetenv(tokenVariable) // at worst, an operator's own children see it
	s := &Session{requests: make(chan *request), replies: make(chan json.RawMessage)}
	ctx, interrupt := context.WithCancel(context.WithValue(context.Background(), sessionKey{}, s))
	go func() {
		send(message{})
		for {
			s.campaign = s.request().Campaign
			if err := work(ctx, s.campaign); s.request().Campaign == s.campaign {
				s.open = nil
				send(message{Error: fmt.Sprint(err)})
			}
		}
	}()
	s.listen(interrupt)
	endChildren(os.Getpid()) // The parent may be gone.
	os.Exit(0)
}

// listen reads on during a task, so that a worker never outlives its parent.
func (s *Session) listen(interrupt func()) {
	// A read that blocks would keep the worker's one processor from each task for milliseconds.
	_ = syscall.SetNonblock(syscall.Stdin, true) // at worst, it does
	fromParent := os.NewFile(uintptr(syscall.Stdin), "stdin")
	for decoder := json.NewDecoder(fromParent); ; {
		r := new(request)
		if decoder.Decode(r) != nil {
			return
		}
		switch {
		case r.Interrupt:
			interrupt()
		case r.Reply != nil:
			s.replies <- r.Reply
		default:
			s.requests <- r
		}
	}
}

func (s *Session) request() *request {
	if s.open == nil {
		s.open = <-s.requests
	}
	return s.open
}

// Next waits for a task and decodes it. It returns false if that is another campaign's.
func (s *Session) Next(task any) bool {
	r := s.request()
	if r.Campaign != s.campaign {
		return false
	}
	decode(r.Task, task)
	return true
}

// Note tells the parent something that must reach it even if the task kills the worker.
func (s *Session) Note(note any) { send(message{Note: encode(note)}) }

// Ask waits for the parent's reply to a question, and decodes it.
func (s *Session) Ask(question, reply any) {
	send(message{Question: encode(question)})
	decode(<-s.replies, reply)
}

// Answer ends the task.
func (s *Session) Answer(answer any) {
	s.open = nil
	send(message{Answer: encode(answer), Grown: s.growth.tooMuch()})
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding a worker's %T: %v", value, err))
	}
	return data
}

func decode(data []byte, value any) {
	if err := json.Unmarshal(data, value); err != nil {
		panic(fmt.Sprintf("decoding the parent's %s: %v", data, err))
	}
}

func send(m message) {
	// One write, so that no operator's output lands inside it. If it fails the
	// parent is gone, which listen notices.
	_, _ = toParent.WriteString(token + string(encode(m)) + "\n")
}
