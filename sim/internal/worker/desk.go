package worker

import (
	"encoding/json"
	"sync"

	"k8s.io/utils/lru"

	"github.com/reconsim/reconsim/internal/jobs"
)

const (
	// keptRuns bounds the undisturbed runs that the parent holds.
	keptRuns = 256
	// mostHelpers bounds the attempts that are made ahead of a shrinker. Later ones are seldom come to.
	mostHelpers = 7
)

// A desk is where the parent answers what the workers of one campaign ask during their tasks.
type desk struct {
	// attempts holds those that wait for a worker with nothing else to do.
	attempts chan *attempt

	mu sync.Mutex
	// runs holds a *lending for each key.
	runs *lru.Cache
}

func newDesk(workers int) *desk {
	return &desk{attempts: make(chan *attempt, workers*mostHelpers), runs: lru.New(keptRuns)}
}

// A lending is an undisturbed run that some worker has set out to make.
type lending struct {
	made chan struct{}
	run  []byte
}

// An attempt is a shrinker's that is on offer.
type attempt struct {
	claim
	task   task
	inVain bool
}

// help has a worker make an attempt. If that goes wrong, the shrinker makes it too, and sees how.
func (a *attempt) help(slot *jobs.Slot, s *asker) {
	if a.Withdraw() {
		made, err := s.send(slot, a.task, nil)
		a.inVain = err == nil && made.InVain
		close(a.done)
	}
}

// A visit is one task's dealings with the desk.
type visit struct {
	*desk
	// needless, if set, is told of each failure that the task shrinks, and says whether it need not.
	needless func(*offer) bool
	// owed is the run that the worker is making for all.
	owed    *lending
	offered []*attempt
}

func (v *visit) reply(asked []byte) any {
	var q question
	must(json.Unmarshal(asked, &q))
	switch {
	case q.Borrow != "":
		return reply{Run: v.borrow(q.Borrow)}
	case q.Lend != "":
		v.lend(q.Lend, q.Run)
		return reply{}
	case q.Offer != nil:
		return reply{Needless: v.offer(q.Offer)}
	default:
		return reply{InVain: v.collect()}
	}
}

// borrow waits for a run that is being made. No worker waits while it owes one.
func (v *visit) borrow(key string) []byte {
	l, begun := v.lending(key)
	if !begun {
		v.owed = l
		return nil
	}
	<-l.made
	return l.run
}

func (v *visit) lending(key string) (l *lending, begun bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if known, ok := v.runs.Get(key); ok {
		return known.(*lending), true
	}
	l = &lending{made: make(chan struct{})}
	v.runs.Add(key, l)
	return l, false
}

func (v *visit) lend(key string, run []byte) {
	if v.owed == nil {
		if l, begun := v.lending(key); !begun {
			v.owed = l
		}
	}
	v.repay(run)
}

func (v *visit) repay(run []byte) {
	if v.owed != nil {
		v.owed.run = run
		close(v.owed.made)
		v.owed = nil
	}
}

func (v *visit) offer(o *offer) (needless bool) {
	if v.withdraw(); v.needless != nil && v.needless(o) {
		return true
	}
	for _, sent := range o.Attempts {
		v.offered = append(v.offered, &attempt{claim: newClaim(), task: task{Plan: sent.Plan, Attempt: &wish{sent.Depth, o.Wanted}}})
		v.post(v.offered[len(v.offered)-1])
	}
	return false
}

// post makes room by dropping the oldest attempt, which no worker has had the time for.
func (d *desk) post(a *attempt) {
	for {
		select {
		case d.attempts <- a:
			return
		default:
		}
		select {
		case <-d.attempts:
		default:
		}
	}
}

func (v *visit) collect() (inVain bool) {
	a := v.offered[0]
	if v.offered = v.offered[1:]; a.Withdraw() {
		return false
	}
	<-a.done
	return a.inVain
}

func (v *visit) withdraw() {
	for _, a := range v.offered {
		a.Withdraw()
	}
	v.offered = nil
}

// end leaves nobody waiting for a task that is over.
func (v *visit) end() {
	v.withdraw()
	v.repay(nil)
}
