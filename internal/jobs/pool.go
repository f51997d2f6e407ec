package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime"
)

// Options say how to start workers.
type Options struct {
	// Jobs is the most workers at a time. 0 means one a core.
	Jobs int
	// Stderr gets what workers print, a line in each write and from several goroutines.
	Stderr io.Writer
	// Args are a worker's arguments. Nil means this process's.
	Args []string
	// Env is added to a worker's environment.
	Env []string
	// Dir is where a worker starts. By default, that is this process's working folder.
	Dir string
}

// A Pool has a fixed number of slots, and starts a worker in one when that is first needed.
type Pool struct {
	ctx     context.Context
	options Options
	free    chan *Slot
}

// NewPool returns a pool that has to be closed. When ctx ends, its workers are told to
// finish their tasks, and are killed if they do not.
func NewPool(ctx context.Context, options Options) *Pool {
	p := &Pool{ctx: ctx, options: options, free: make(chan *Slot, cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)))}
	for range p.Size() {
		p.free <- &Slot{pool: p}
	}
	return p
}

// Size is the number of slots.
func (p *Pool) Size() int { return cap(p.free) }

// Close returns once every slot is free and its worker has exited.
func (p *Pool) Close() {
	for range p.Size() {
		(<-p.free).Replace()
	}
}

// A Job is the use of a pool by one campaign.
type Job struct {
	*Pool
	// Campaign is the name by which a worker finds it.
	Campaign string
}

type jobKey struct{}

// WithJob returns a context whose campaign is to be made by workers.
func WithJob(ctx context.Context, job Job) context.Context {
	return context.WithValue(ctx, jobKey{}, job)
}

// JobOf returns the job of a context, if it has one.
func JobOf(ctx context.Context) (Job, bool) {
	job, ok := ctx.Value(jobKey{}).(Job)
	return job, ok
}

// A Slot is the place of one worker. It is for one goroutine at a time.
type Slot struct {
	pool     *Pool
	campaign string
	worker   *worker
}

// Take waits for a free slot, which has to be released. It returns nil if ctx ends first.
func (j Job) Take(ctx context.Context) *Slot {
	select {
	case s := <-j.free:
		s.campaign = j.Campaign
		return s
	case <-ctx.Done():
		return nil
	}
}

// Release frees the slot. Its worker lives on.
func (s *Slot) Release() { s.pool.free <- s }

// start starts a worker, unless the slot has one.
func (s *Slot) start() (err error) {
	if s.worker == nil {
		s.worker, err = startWorker(s.pool.ctx, s.pool.options)
	}
	return err
}

// Replace ends the slot's worker, so that the next task gets a new one.
func (s *Slot) Replace() {
	if s.worker != nil {
		s.worker.stop()
		s.worker = nil
	}
}

// A Listener takes what a worker sends during a task.
type Listener struct {
	// Hear is given its notes. If it is set, what the worker prints is not shown.
	Hear func(note []byte)
	// Reply is given its questions.
	Reply func(question []byte) any
}

// Do has the worker answer a task. Both travel as JSON. The error is a [*Death] if the worker died of it.
func (s *Slot) Do(task, answer any, l Listener) error {
	encoded, err := json.Marshal(task)
	if err = errors.Join(err, s.start()); err != nil {
		return err
	}
	last, died := s.worker.ask(request{Campaign: s.campaign, Task: encoded}, l)
	if died != nil || last.Grown {
		s.Replace()
	}
	switch {
	case died != nil:
		return cmp.Or(s.pool.ctx.Err(), error(died))
	case last.Error != "":
		return errors.New(last.Error)
	default:
		return json.Unmarshal(last.Answer, answer)
	}
}
