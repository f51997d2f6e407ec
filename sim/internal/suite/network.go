package suite

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/sim/internal/memnet"
)

// A network is the suite's only one. It notes what the suite wanted from the real one.
type network struct {
	memnet.Network
	process *process

	mu sync.Mutex
	// answered says, for each address that was dialled, whether anything ever listened.
	answered map[string]bool
	program  string
}

func (n *network) install() {
	n.answered = map[string]bool{}
	hook.Listen.Set(n.Listen)
	hook.Lookup.Set(n.Lookup)
	hook.Dial.Set(n.dial)
	hook.Program.Set(func(name string) error {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.program = name
		return nil
	})
}

func (n *network) dial(ctx context.Context, kind, address string) (net.Conn, error) {
	conn, err := n.Dial(ctx, kind, address)
	if far := (*memnet.Unreachable)(nil); errors.As(err, &far) {
		n.process.say("the connection to %s was refused, since a suite can reach only its own process", address)
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.answered[address] = n.answered[address] || err == nil
	return conn, err
}

// explain names what a suite that has failed may have missed.
func (n *network) explain() {
	n.mu.Lock()
	defer n.mu.Unlock()
	silent := slices.DeleteFunc(slices.Sorted(maps.Keys(n.answered)), func(address string) bool { return n.answered[address] })
	if len(silent) > 0 {
		n.process.say("nothing in this process listened on %s. A server in another process, such as a container, cannot be reached", strings.Join(silent, ", "))
	}
	if n.program != "" {
		n.process.say("the suite ran %s. A child process cannot reach the simulated cluster", n.program)
	}
}

func (n *network) lastProgram() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.program == "" {
		return ""
	}
	return ", and the last program that the suite started was " + n.program
}
