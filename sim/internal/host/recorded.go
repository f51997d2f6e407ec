package host

import (
	"bytes"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A recording is the call that recorded an Event. Another goroutine sends that, with none of the user's code on its stack.
type recording struct {
	group, name, reason string
	stack               []trace.Frame
}

// followRecorders has a verbose run keep the recordings of a manager.
func (p *Process) followRecorders(mgr manager.Manager) {
	if !p.host.Verbose {
		return
	}
	compat.FollowRecorders(mgr, func(group string, about runtime.Object, reason string) {
		r := recording{group: group, reason: reason}
		r.stack, _ = Caller()
		if object, err := meta.Accessor(about); err == nil {
			r.name = object.GetName()
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.recordings = append(p.recordings, r)
	})
}

// Recorder returns, in a verbose run, the user's calls that recorded the Event which a request creates, or patches by its name.
func (p *Process) Recorder(group, name string, body []byte) []trace.Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range slices.Backward(p.recordings) {
		creates := bytes.Contains(body, []byte(r.name)) && bytes.Contains(body, []byte(r.reason))
		if r.group == group && (creates || strings.HasPrefix(name, r.name+".")) {
			return r.stack
		}
	}
	return nil
}
