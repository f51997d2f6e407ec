package compat

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr/funcr"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

func TestAQueueGoesOnLoggingItsItemsOnlyForThoseWhoRead(t *testing.T) {
	for verbosity, wantLines := range map[int]int{stateLogLevel - 1: 0, stateLogLevel: 2} {
		synctest.Test(t, func(t *testing.T) {
			lines := make(chan string, 10)
			queue := priorityqueue.New("", func(o *priorityqueue.Opts[string]) {
				o.Log = funcr.New(func(_, line string) { lines <- line }, funcr.Options{Verbosity: verbosity})
			})
			defer queue.ShutDown()
			spareStateLog(queue)
			time.Sleep(25 * time.Second)
			if awake := strings.Contains(dump(), ").logState"); len(lines) != wantLines || awake != (wantLines > 0) {
				t.Errorf("at level %d there are %d lines, want %d; their goroutine is alive: %t", verbosity, len(lines), wantLines, awake)
			}
			queue.Add("a")
			if item, _ := queue.Get(); item != "a" {
				t.Errorf("the queue gives %q, want a", item)
			}
			synctest.Wait()
		})
	}
}
