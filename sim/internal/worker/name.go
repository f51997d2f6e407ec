package worker

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A count begins again when its test does, as under go test -count. So a worker need not go through the earlier rounds.
type count struct {
	in        *testing.T
	campaigns int
}

var begun = struct {
	sync.Mutex
	alike map[uint64]count
}{alike: map[uint64]count{}}

// nameOf returns one that the same campaign has in a worker, and no other has.
func nameOf(caller *testing.T, test string, options campaign.Options, steps []*step.Step) string {
	hash := schedule.Hash(0, test)
	for depth := 1; ; depth++ {
		_, file, line, ok := runtime.Caller(depth)
		if !ok {
			break
		}
		hash = schedule.Hash(hash+uint64(line), file)
	}
	for _, o := range options.Setup.Operators {
		hash = schedule.Hash(hash, o.Name)
	}
	for _, s := range steps {
		hash = schedule.Hash(hash, s.Identity())
	}
	begun.Lock()
	defer begun.Unlock()
	c := begun.alike[hash]
	if c.in != caller {
		c = count{in: caller}
	}
	c.campaigns++
	begun.alike[hash] = c
	return fmt.Sprint(hash, " ", c.campaigns)
}
