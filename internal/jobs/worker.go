package jobs

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

// exitDelay bounds the wait for a worker that was told to end, and for the
// pipes that its own children hold open.
const exitDelay = 5 * time.Second

// A worker is the parent's handle on one process.
type worker struct {
	cmd      *exec.Cmd
	token    []byte
	requests io.WriteCloser
	// messages is closed once the process has exited and all its output is read.
	messages chan message
	stderr   *lastWords
	died     bool
}

// startWorker returns once the process has reached Serve.
func startWorker(ctx context.Context, options Options) (*worker, error) {
	w := &worker{token: []byte(rand.Text()), messages: make(chan message), stderr: &lastWords{out: options.Stderr}}
	if err := w.spawn(ctx, options); err != nil {
		return nil, fmt.Errorf("starting a worker process: %w", err)
	}
	if _, ready := <-w.messages; !ready {
		return nil, &EarlyExit{Status: w.cmd.ProcessState.String(), Output: w.stderr.text()}
	}
	return w, nil
}

func (w *worker) spawn(ctx context.Context, options Options) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	args := options.Args
	if args == nil {
		args = os.Args[1:]
	}
	stdout, stderr := &lineWriter{each: w.receive}, &lineWriter{each: w.stderr.add}
	w.cmd = exec.CommandContext(ctx, program, args...)
	// A run hands control from one goroutine to the next, and more processors only slow that.
	w.cmd.Env = slices.Concat(os.Environ(), options.Env, []string{tokenVariable + "=" + string(w.token), "GOMAXPROCS=1"})
	w.cmd.Dir, w.cmd.SysProcAttr = options.Dir, ownSession
	w.cmd.Stdout, w.cmd.Stderr, w.cmd.WaitDelay = stdout, stderr, exitDelay
	if w.requests, err = w.cmd.StdinPipe(); err != nil {
		return err
	}
	w.cmd.Cancel = func() error { return json.NewEncoder(w.requests).Encode(request{Interrupt: true}) }
	if err := w.cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = w.cmd.Wait() // ProcessState says how it ended
		endChildren(w.cmd.Process.Pid)
		stdout.flush()
		stderr.flush()
		close(w.messages)
	}()
	return nil
}

// receive takes one line of the worker's standard output.
func (w *worker) receive(line []byte) {
	printed, encoded, found := bytes.Cut(line, w.token)
	if !found || len(printed) > 0 {
		w.stderr.show(string(printed))
	}
	var m message
	// A message is cut off only by the worker's death, which ask notices.
	if found && json.Unmarshal(encoded, &m) == nil {
		w.messages <- m
	}
}

// ask returns the message that ends a task, or else how the worker died.
func (w *worker) ask(r request, l Listener) (message, *Death) {
	w.stderr.mute(l.Hear != nil)
	_ = json.NewEncoder(w.requests).Encode(r) // fails only if it is dead
	for m := range w.messages {
		switch {
		case m.Note != nil:
			l.Hear(m.Note)
		case m.Question != nil:
			_ = json.NewEncoder(w.requests).Encode(request{Reply: encode(l.Reply(m.Question))})
		default:
			w.stderr.release()
			return m, nil
		}
	}
	w.died = true
	return message{}, &Death{Status: w.cmd.ProcessState.String(), Reason: w.stderr.reason(), Output: w.stderr.text()}
}

// stop returns once the process has exited.
func (w *worker) stop() {
	_ = w.requests.Close() // already closed if it is dead
	kill := time.AfterFunc(exitDelay, func() { _ = w.cmd.Process.Kill() })
	defer kill.Stop()
	for range w.messages {
		continue
	}
	if !w.died {
		w.stderr.release() // standard error may lag behind the last answer
	}
}

// A lineWriter calls each for every line, without its newline.
type lineWriter struct {
	each    func(line []byte)
	pending []byte
}

func (l *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		text, complete := bytes.CutSuffix(piece, []byte("\n"))
		if l.pending = append(l.pending, text...); complete {
			l.each(l.pending)
			l.pending = nil
		}
	}
	return len(data), nil
}

func (l *lineWriter) flush() {
	if len(l.pending) > 0 {
		l.each(l.pending)
	}
}
