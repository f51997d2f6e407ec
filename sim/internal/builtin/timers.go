package builtin

import (
	"container/heap"
	"time"
)

// A wakeup is a key that an actor is to sync.
type wakeup struct {
	actor *Actor
	key   key
}

type timer struct {
	wakeup
	at      time.Time
	awaited bool   // it keeps the cluster busy
	serial  uint64 // breaks ties
	index   int    // in the heap
}

// timers holds at most one timer for each wakeup. The zero value is empty.
type timers struct {
	heap    timerHeap
	pending map[wakeup]*timer
	awaited int
	serial  uint64
}

// set keeps the earlier of the new timer and a pending one. It is awaited if either is.
func (t *timers) set(w wakeup, at time.Time, awaited bool) {
	if old, ok := t.pending[w]; ok {
		if old.at.Before(at) {
			at = old.at
		}
		awaited = awaited || old.awaited
		if at.Equal(old.at) && awaited == old.awaited {
			return
		}
		t.cancel(w)
	}
	if t.pending == nil {
		t.pending = map[wakeup]*timer{}
	}
	if awaited {
		t.awaited++
	}
	t.serial++
	t.pending[w] = &timer{wakeup: w, at: at, awaited: awaited, serial: t.serial}
	heap.Push(&t.heap, t.pending[w])
}

func (t *timers) cancel(w wakeup) {
	old, ok := t.pending[w]
	if !ok {
		return
	}
	if old.awaited {
		t.awaited--
	}
	heap.Remove(&t.heap, old.index)
	delete(t.pending, w)
}

func (t *timers) next() (time.Time, bool) {
	if len(t.heap) == 0 {
		return time.Time{}, false
	}
	return t.heap[0].at, true
}

// fire queues the keys whose time has come.
func (t *timers) fire() {
	for len(t.heap) > 0 && !t.heap[0].at.After(time.Now()) {
		w := t.heap[0].wakeup
		t.cancel(w)
		w.actor.enqueue(w.key)
	}
}

type timerHeap []*timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	if h[i].at.Equal(h[j].at) {
		return h[i].serial < h[j].serial
	}
	return h[i].at.Before(h[j].at)
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// waits remembers when each of a controller's waits began, where no object says so.
type waits[K comparable] map[K]time.Time

// since returns when a wait began, and begins it if it had not.
func (w waits[K]) since(k K) time.Time {
	if _, begun := w[k]; !begun {
		w[k] = time.Now()
	}
	return w[k]
}
