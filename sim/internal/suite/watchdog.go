package suite

import (
	"cmp"
	"fmt"
	"os"

	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/sim/internal/bubble"
)

// mayEnd is how often a standstill that can end by itself is found before the suite is given up.
const mayEnd = 4

// watchOver ends the process if virtual time stands still, and says what holds it.
func (p *process) watchOver() {
	p.bubble = bubble.Adopt()
	hook.Outside(func() {
		go func() {
			for hang, times := range p.bubble.Hangs() {
				if hang.Cause == bubble.Endless {
					continue // Its timeouts are running.
				}
				p.say("virtual time stands still: %s\n%s", p.describe(hang), hang.Goroutine.Trimmed())
				if times >= mayEnd || hang.Cause != bubble.System && hang.Cause != bubble.Busy {
					os.Exit(1)
				}
			}
		}()
	})
}

func (p *process) describe(hang *bubble.Hang) string {
	who := cmp.Or(hang.Goroutine.UserFrame(), "a goroutine")
	switch hang.Cause {
	case bubble.Busy:
		return who + " computes without waiting for anything. If it is a busy loop, make it sleep"
	case bubble.System:
		return fmt.Sprintf("%s waits in a system call%s. Time moves on only when that has returned", who, p.network.lastProgram())
	case bubble.Network:
		return fmt.Sprintf("%s waits on a real socket, pipe or device%s. Use a fake, or run this test with go test", who, p.network.lastProgram())
	default:
		return who + " waits for something from outside the simulation. Use a fake, or run this test with go test"
	}
}
