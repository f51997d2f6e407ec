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
	synctest.Test(t, func(t *testing.T) {
		for range 2000 {
			queue := closingCalmly(priorityqueue.New[reconcile.Request](""))
			go queue.GetWithPriority()
			synctest.Wait()
			queue.Add(reconcile.Request{})
			runtime.Gosched()
			queue.ShutDown()
		}
		synctest.Wait()
		if strings.Contains(dump(), "handleReadyItems") {
			t.Error("a queue is still handing out an item")
		}
	})
}
