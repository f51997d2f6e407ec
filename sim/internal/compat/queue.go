package compat

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type priorityQueue = priorityqueue.PriorityQueue[reconcile.Request]

// closingCalmly returns a queue that shuts down only once nothing else is running.
//
// In controller-runtime v0.23, a queue that hands an item to a worker which is just
// leaving blocks for good with its lock held, and its bubble would never be idle again.
func closingCalmly(queue priorityQueue) priorityQueue {
	if !strings.HasPrefix(reflect.TypeOf(queue).String(), "*priorityqueue.") {
		return queue // The user's handlers may count on a type of the user's own.
	}
	return &calmQueue{priorityQueue: queue, closed: make(chan struct{})}
}

// bufferHandovers does as much for a new priority queue of any other request type, which cannot be wrapped:
// with room for an item for each worker, it never blocks.
func bufferHandovers(queue any, workers int) {
	if !strings.HasPrefix(reflect.TypeOf(queue).String(), "*priorityqueue.") {
		return
	}
	if get := reflect.ValueOf(queue).Elem().FieldByName("get"); get.Kind() == reflect.Chan {
		reflect.NewAt(get.Type(), get.Addr().UnsafePointer()).Elem().Set(reflect.MakeChan(get.Type(), workers))
	}
}

// AwaitQueueShutdown ends a reconcile. If its controller is stopping, the worker would race with the queue for one more item.
func AwaitQueueShutdown(reconciling context.Context) {
	if errors.Is(reconciling.Err(), context.Canceled) {
		time.Sleep(QueueShutdownTime)
	}
}

// closingTime is enough, since virtual time moves only when every goroutine waits.
const closingTime = time.Nanosecond

// QueueShutdownTime is how long after the end of its context a controller's queue is sure to have shut down.
const QueueShutdownTime = 2 * closingTime

type calmQueue struct {
	priorityQueue
	closing atomic.Bool
	closed  chan struct{}
}

func (q *calmQueue) GetWithPriority() (item reconcile.Request, priority int, shutdown bool) {
	if !q.closing.Load() {
		item, priority, shutdown = q.priorityQueue.GetWithPriority()
	}
	if q.closing.Load() {
		<-q.closed // Every worker leaves at one instant, whoever came first.
		return reconcile.Request{}, 0, true
	}
	return item, priority, shutdown
}

func (q *calmQueue) ShutDown() {
	q.closing.Store(true)
	time.Sleep(closingTime)
	q.priorityQueue.ShutDown()
	close(q.closed)
}
