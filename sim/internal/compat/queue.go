package compat

import (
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
	return &calmQueue{priorityQueue: queue}
}

type calmQueue struct {
	priorityQueue
	closing atomic.Bool
}

func (q *calmQueue) GetWithPriority() (item reconcile.Request, priority int, shutdown bool) {
	if !q.closing.Load() {
		item, priority, shutdown = q.priorityQueue.GetWithPriority()
	}
	return item, priority, shutdown || q.closing.Load()
}

func (q *calmQueue) ShutDown() {
	q.closing.Store(true)
	time.Sleep(time.Nanosecond) // Virtual time moves only when every goroutine waits.
	q.priorityQueue.ShutDown()
}
