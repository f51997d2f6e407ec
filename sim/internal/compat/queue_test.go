package compat

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func TestAQueueThatShutsDownAsItIsUsedLeavesNothingBehind(t *testing.T) {
	shutDownInUse(t, func() priorityQueue { return closingCalmly(priorityqueue.New[reconcile.Request]("")) })
}

func TestNorDoesAQueueOfAnotherRequestType(t *testing.T) {
	shutDownInUse(t, func() priorityqueue.PriorityQueue[string] {
		queue := priorityqueue.New[string]("")
		bufferHandovers(queue, 1)
		return queue
	})
}

func shutDownInUse[T comparable](t *testing.T, newQueue func() priorityqueue.PriorityQueue[T]) {
	synctest.Test(t, func(t *testing.T) {
		for range 2000 {
			queue := newQueue()
			go queue.GetWithPriority()
			synctest.Wait()
			var item T
			queue.Add(item)
			runtime.Gosched()
			queue.ShutDown()
		}
		synctest.Wait()
		if strings.Contains(dump(), "handleReadyItems") {
			t.Error("a queue is still handing out an item")
		}
	})
}
