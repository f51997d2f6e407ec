// Package probe tries the seeded runtime with the standard library alone.
// Its tests pass in exact mode only.
package probe

import (
	"context"
	cryptorand "crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	oldrand "math/rand"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reconsim/reconsim/internal/exact/seeded"
)

func inRun(t *testing.T, seed uint64, body func() any) (result string) {
	if !seeded.Active() {
		t.Fatal("built in standard mode")
	}
	defer seeded.Begin()()
	synctest.Test(t, func(*testing.T) {
		seeded.Reseed(seed)
		result = fmt.Sprint(body())
	})
	return result
}

func squares(n int) map[string]int {
	m := map[string]int{}
	for i := range n {
		m[fmt.Sprint(i)] = i * i
	}
	return m
}

func order(m map[string]int) []string { return slices.Collect(maps.Keys(m)) }

// fanOut runs n goroutines and returns the order in which they finished.
func fanOut(n int, work func(i int)) (finished []int) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			work(i)
			mu.Lock()
			defer mu.Unlock()
			finished = append(finished, i)
		})
	}
	wg.Wait()
	return finished
}

var (
	madeBefore = squares(100)
	garbage    atomic.Pointer[[]byte]
)

// chances are the things that stock Go leaves to chance.
var chances = map[string]func() any{
	"small map":       func() any { return order(squares(5)) },
	"large map":       func() any { return order(squares(3000)) },
	"map made before": func() any { return order(madeBefore) },
	"map on the stack": func() any {
		m, keys := map[int]bool{}, []int{}
		for i := range 40 {
			m[i] = true
		}
		for k := range m {
			keys = append(keys, k)
		}
		return keys
	},
	"select": func() any {
		closed, picks := make(chan int), ""
		close(closed)
		for range 30 {
			select {
			case <-closed:
				picks += "a"
			case <-closed:
				picks += "b"
			}
		}
		return picks
	},
	"timer ties":  func() any { return fanOut(20, func(int) { time.Sleep(time.Second) }) },
	"goroutines":  func() any { return fanOut(600, func(int) { runtime.Gosched() }) },
	"math/rand":   func() any { return oldrand.Perm(20) },
	"math/rand/2": func() any { return rand.Perm(20) },
	"crypto/rand": func() any { return cryptorand.Text() },
	"mutex held across a sleep": func() any {
		var mu sync.RWMutex
		return fanOut(8, func(i int) {
			for range 3 {
				time.Sleep(time.Millisecond)
				l := []sync.Locker{&mu, mu.RLocker()}[i%2]
				l.Lock()
				time.Sleep(time.Second)
				l.Unlock()
			}
		})
	},
	"file input and output": func() any {
		dir, _ := os.MkdirTemp("", "probe")
		defer os.RemoveAll(dir)
		return fanOut(8, func(i int) { _ = os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), make([]byte, 1<<16), 0o600) })
	},
	"children of a context": func() any {
		parent, cancel := context.WithCancel(context.Background())
		time.AfterFunc(time.Second, cancel)
		return fanOut(50, func(int) {
			child, cancel := context.WithCancel(parent)
			defer cancel()
			<-child.Done()
		})
	},
	"spinning on a select": func() any {
		stop, rounds := make(chan int), 0
		go func() { runtime.Gosched(); close(stop) }()
		for ; ; rounds += 1 + rand.N(2) {
			select {
			case <-stop:
				return rounds
			default:
			}
		}
	},
	"garbage": func() any {
		return fanOut(8, func(int) { b := make([]byte, 1<<20); garbage.Store(&b) })
	},
}

// disturb keeps goroutines outside the run waking and stopping the world.
func disturb(t *testing.T) {
	var wg sync.WaitGroup
	wg.Go(func() {
		for t.Context().Err() == nil {
			time.Sleep(200 * time.Microsecond)
			runtime.ReadMemStats(new(runtime.MemStats))
		}
	})
	t.Cleanup(wg.Wait)
}

// The digest that this prints is compared between processes.
func TestChanceFollowsTheSeed(t *testing.T) {
	disturb(t)
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(chances)) {
		results := map[string]bool{}
		for seed := range uint64(12) {
			first := inRun(t, seed, chances[name])
			if again := inRun(t, seed, chances[name]); again != first {
				t.Errorf("%s, seed %d: %.80s, then %.80s", name, seed, first, again)
			}
			results[first] = true
			digest.Write([]byte(first))
		}
		if len(results) == 1 {
			t.Errorf("%s: the same for every seed", name)
		}
	}
	fmt.Printf("digest %x\n", digest.Sum(nil))
}

func TestChanceRemainsOutsideARun(t *testing.T) {
	for _, name := range []string{"small map", "large map", "select", "math/rand", "math/rand/2", "crypto/rand"} {
		results := map[string]bool{}
		for range 30 {
			asked, answered := make(chan struct{}), make(chan string)
			go func() { <-asked; answered <- fmt.Sprint(chances[name]()) }()
			results[inRun(t, 1, func() any { close(asked); return <-answered })] = true
		}
		if len(results) == 1 {
			t.Errorf("%s: a goroutine outside the run follows the seed", name)
		}
	}
}

func TestWorkOfAColdProcessShiftsNothing(t *testing.T) {
	after := func(work func()) string {
		return inRun(t, 1, func() any { work(); return []any{order(squares(50)), rand.Int(), cryptorand.Text()} })
	}
	if warm, cold := after(func() {}), after(func() { order(squares(9)); chances["map on the stack"]() }); warm != cold {
		t.Errorf("%s, but %s", warm, cold)
	}
}

func TestALargeMapIsShuffledAndNotJustRotated(t *testing.T) {
	orders := map[string]bool{}
	for seed := range uint64(50) {
		orders[inRun(t, seed, func() any { return order(squares(12)) })] = true
	}
	if len(orders) <= 12 {
		t.Errorf("%d orders", len(orders))
	}
}

func TestARepeatedStateGivesNewSecrets(t *testing.T) {
	if inRun(t, 1, func() any { first := cryptorand.Text(); seeded.Reseed(1); return first == cryptorand.Text() }) == "true" {
		t.Error("crypto/rand repeated itself")
	}
}

func TestARangeUntilTheOrderChangesEnds(t *testing.T) {
	inRun(t, 1, func() any {
		m, firsts := squares(2), map[string]bool{}
		for len(firsts) < 2 {
			for k := range m {
				firsts[k] = true
				break
			}
		}
		return nil
	})
}

func TestASlowGoroutineKeepsItsTurn(t *testing.T) {
	var slow atomic.Bool
	work := func() any {
		return fanOut(3, func(i int) {
			for slow.Load() && i == 1 {
			}
		})
	}
	quick := inRun(t, 1, work)
	slow.Store(true)
	time.AfterFunc(100*time.Millisecond, func() { slow.Store(false) })
	if got := inRun(t, 1, work); got != quick {
		t.Errorf("%s, but %s when one was slow", quick, got)
	}
}

func TestABusyLoopLosesItsTurn(t *testing.T) {
	start := time.Now()
	inRun(t, 1, func() any {
		var released atomic.Bool
		go released.Store(true)
		for !released.Load() {
		}
		return nil
	})
	if took := time.Since(start); took < 2*time.Second {
		t.Errorf("it lost its turn after %v", took)
	}
}

func TestALongRunIsCollected(t *testing.T) {
	var stats runtime.MemStats
	inRun(t, 1, func() any {
		for move := range uint64(40) {
			seeded.Reseed(move)
			b := make([]byte, 16<<20)
			garbage.Store(&b)
		}
		runtime.ReadMemStats(&stats)
		return nil
	})
	if stats.HeapAlloc > 500<<20 {
		t.Errorf("the heap has %d MiB", stats.HeapAlloc>>20)
	}
}

func TestProcessorsComeBack(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	during := inRun(t, 1, func() any { return runtime.GOMAXPROCS(0) })
	if after := runtime.GOMAXPROCS(0); during != "1" || after != 3 {
		t.Errorf("%s processors during the run and %d after it", during, after)
	}
}
