package suite

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/klog/v2"

	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/internal/suites/protocol"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/suite/trial"
)

// How long a run waits for the operators. A run of all specs only looks for suspects, and is
// brief. Each is then tried alone, with all the patience that a verdict needs.
var (
	calmly     = engine.Patience{Quiet: time.Second, Limit: time.Minute}
	briefly    = engine.Patience{Quiet: 15 * time.Second, Limit: 2 * time.Minute}
	thoroughly = engine.Patience{Quiet: 5 * time.Minute, Timers: true}
	paces      = map[trial.Pace]engine.Patience{trial.Calm: calmly, trial.AtRest: thoroughly}
)

// A run follows the specs of a process that is part of a campaign. Only one of
// the process's goroutines runs at a time, and none waits while it changes a run.
type run struct {
	trial.Plan
	results *json.Encoder
	// stack holds the specs under way, the innermost last. The first stands for the process.
	stack []*spec
	// cluster is the one that has faults. It is nil while there is none.
	cluster *faultyCluster
	// logged is the last line that a Go test has logged.
	logged string
}

// runOf returns the run that the process is to make, or nil.
func runOf() (*run, error) {
	folder := os.Getenv(trial.Folder)
	if folder == "" {
		return nil, nil
	}
	_ = os.Unsetenv(trial.Folder) // A test may start its own binary as a helper, which is no run.
	r := &run{}
	data, err := os.ReadFile(filepath.Join(folder, trial.PlanFile))
	if err == nil {
		err = json.Unmarshal(data, &r.Plan)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is for reconsim to set: %w", trial.Folder, err)
	}
	results, err := os.Create(filepath.Join(folder, trial.ResultFile))
	r.results, r.stack = json.NewEncoder(results), []*spec{r.newSpec("", "")}
	return r, err
}

func (r *run) install() {
	hook.Named[func(string) bool](protocol.Runs).Set(func(text string) bool { return r.Runs(r.nameOf(text)) })
	hook.Named[func(string, string)](protocol.Enter).Set(func(text, group string) { r.enter(r.nameOf(text), group) })
	hook.Named[func(string, string) bool](protocol.EnterTest).Set(func(name, parent string) bool {
		if r.Runs(name) {
			r.enter(name, parent)
		}
		return r.Runs(name)
	})
	hook.Named[func(string)](protocol.Log).Set(func(line string) { r.logged = line })
	hook.Named[func()](protocol.FailTest).Set(func() { r.failed(parseLog(r.logged)) })
	hook.Named[func(string, string)](protocol.Fail).Set(r.failed)
	hook.Named[func()](protocol.Finish).Set(r.finish)
	hook.Named[func(bool)](protocol.Leave).Set(r.leave)
	hook.Named[func() bool](protocol.TimedOut).Set(r.timedOut)
	hook.Named[newManagerHook]("manager.New").Set(r.newManager)
	// What a webhook asks for is part of the test's own request.
	hook.Serve.Set(func(*http.Server, net.Listener) { host.Disown() })
	// A signal comes from outside, at a moment that no seed decides.
	hook.Notify.Set(func(chan<- os.Signal, []os.Signal) bool { return true })
	klog.OsExit = os.Exit
}

func (r *run) current() *spec { return r.stack[len(r.stack)-1] }

func (r *run) nameOf(text string) string { return r.current().Name + "/" + text }

func (r *run) enter(name, group string) {
	r.inTurn(func() {
		r.current().Parent, r.logged = true, ""
		s := r.newSpec(name, group)
		r.stack = append(r.stack, s)
		r.write(s)
	})
	r.follow()
}

// inTurn takes the scheduler's turn for the length of f, which shows the race detector that the two do not overlap.
func (r *run) inTurn(f func()) {
	if r.cluster == nil {
		f()
	} else {
		r.cluster.World().Borrow(f)
	}
}

// follow has the cluster follow the current spec.
func (r *run) follow() {
	if s := r.current(); r.cluster != nil {
		r.cluster.Follow(s.schedule)
		r.inTurn(func() { s.watch(r.cluster.World()) })
	}
}

func (r *run) patience() engine.Patience {
	if r.Target != "" {
		return thoroughly
	}
	return briefly
}

// finish is called when the body of a spec has returned, before what cleans up after it.
func (r *run) finish() {
	s := r.current()
	if r.cluster == nil || s.Parent || s.Assertion() != nil {
		return
	}
	r.cluster.Await(calmly)
	if undisturbed := len(r.Departures)+len(r.Draws) == 0; s.Name == r.Target || r.Target == "" && (undisturbed || r.departed() > 0) {
		r.cluster.Judge(r.patience())
		s.recovered = r.departed()
	}
}

// leave lets the operators finish a spec's work, which would otherwise be counted among the next one's moves.
func (r *run) leave(skipped bool) {
	s := r.current()
	if r.cluster != nil && !skipped {
		if r.cluster.Await(calmly); r.departed() > s.recovered {
			r.cluster.Recover(briefly)
		}
	}
	r.inTurn(func() {
		s.Ended, s.Skipped, r.logged = true, skipped, ""
		s.sumUp()
		r.write(s)
		r.stack = r.stack[:len(r.stack)-1]
	})
	r.follow()
}

// timedOut reports whether an Eventually is to ask again. It is, once the operators have got over the faults so far.
func (r *run) timedOut() bool {
	s := r.current()
	if r.cluster == nil || r.departed() == s.excused {
		return false
	}
	r.cluster.Recover(r.patience())
	s.excused = r.departed()
	return true
}

// wrote is called before a write of the suite's is answered.
func (r *run) wrote() {
	if patience, waits := paces[r.Pace]; waits && r.cluster != nil && r.current().Name == r.Target {
		r.cluster.Await(patience)
	}
}

// broken ends a run whose scheduler cannot go on.
func (r *run) broken(err error) {
	s := r.current()
	s.Unfinished = err.Error()
	s.sumUp()
	r.write(s)
	os.Exit(1)
}

func (r *run) note(text string) {
	if s := r.current(); !slices.Contains(s.Notes, text) {
		s.Notes = append(s.Notes, text)
	}
}

func (r *run) write(s *spec) {
	if err := r.results.Encode(s.Spec); err != nil {
		panic(fmt.Sprintf("reconsim cannot write the result of %s: %v", s.Name, err))
	}
}
