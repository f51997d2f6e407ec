package host

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

func TestAQueueStopsWakingToLogItsItems(t *testing.T) {
	current.Store(&Host{})
	defer current.Store(nil)
	synctest.Test(t, func(t *testing.T) {
		log := logr.New(logSink{}).WithValues("controller", "widget")
		queue := priorityqueue.New("", func(o *priorityqueue.Opts[string]) { o.Log = log })
		defer queue.ShutDown()
		logs := func() bool {
			synctest.Wait()
			stacks := make([]byte, 1<<20)
			return strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), ").logState")
		}
		before := logs()
		if time.Sleep(time.Minute); !before || logs() {
			t.Errorf("its goroutine is there at first: %t, and after a minute: %t; want only at first", before, logs())
		}
		log.V(maxLogLevel + 1).Info("any other goroutine goes on")
		queue.Add("a")
		if item, _ := queue.Get(); item != "a" {
			t.Errorf("the queue gives %q, want a", item)
		}
	})
}
