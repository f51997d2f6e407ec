package bubble

import "time"

// The watchdog counts ticks rather than reading the clock, so that a pause in a
// debugger is not taken for a hang.
const (
	tick = 100 * time.Millisecond
	// lookEvery is the number of still ticks between two stack dumps.
	lookEvery = 3
	// graceTicks is how long a released bubble gets to finish.
	graceTicks = 20
)

// patience is the number of dumps in a row that must show a cause.
var patience = map[Cause]int{Mutex: 3, Outside: 15, Network: 30, Busy: 70}

// watch waits until the bubble has finished or hangs.
func (b *Bubble) watch(done <-chan struct{}, finished <-chan string) (failure string, hang *Hang) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var beats uint64
	var still, stillInAll int
	seen := map[Cause]int{}
	for {
		select {
		case failure := <-finished:
			return failure, nil
		case <-ticker.C:
		}
		if now := b.beats.Load(); now != beats {
			beats, still, stillInAll = now, 0, 0
			clear(seen)
			continue
		}
		stillInAll++
		if still++; still < lookEvery {
			continue
		}
		still = 0
		hang := diagnose()
		if seen[hang.Cause]++; seen[hang.Cause] >= patience[hang.Cause] || closed(done) {
			b.rescue()
			select {
			case <-finished:
			case <-time.After(graceTicks * tick):
			}
			hang.After = time.Duration(stillInAll) * tick
			return "", hang
		}
	}
}

func closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
