package live

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reconsim/reconsim/internal/nearest"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// strikeFor and healFor are the lengths of the two periods. A deletion that waits makes the second longer.
	strikeFor = 10 * time.Second
	healFor   = 10 * time.Second
	tick      = 200 * time.Millisecond
	// keptLines is how far back a story can reach, and storyLines how long it is.
	keptLines  = 2000
	storyLines = 12
)

// A Session is one operator's time on one server. It is safe for concurrent use.
type Session struct {
	faults []string
	seed   uint64
	began  time.Time

	mu       sync.Mutex // never held across a call of the server
	dice     *rand.Rand
	striking bool
	since    time.Time // of the period
	watches  []*Watch
	heard    time.Time // when the operator last made a request or had a watch open
	missed   time.Time // when it was last taken not to be running
	lines    []line
	explored reports.Explored
	findings []reports.Finding
	holds    map[trace.Ref]*hold
	loops
}

// A line is something that a story may tell.
type line struct {
	reports.Line
	about trace.Ref
}

// New takes the names of faults, or of the sets "default", "all" and "none".
func New(names []string, seed uint64) (*Session, error) {
	s := &Session{seed: seed, began: time.Now(), since: time.Now(), striking: true}
	s.dice = rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // faults are no secrets
	all := slices.Concat(watchFaults, requestFaults)
	for _, name := range names {
		if err := nearest.Check("fault", name, append([]string{"default", "all", "none"}, all...)); err != nil {
			return nil, fmt.Errorf("%w; only these can strike in real time", err)
		}
	}
	for _, name := range all {
		if slices.ContainsFunc(names, func(given string) bool { return given == name || given == "all" || given == "default" }) {
			s.faults = append(s.faults, name)
			s.explored.AddFault(reports.FaultCount{Name: name, Enabled: 1})
		}
	}
	s.loops.reset()
	s.holds = map[trace.Ref]*hold{}
	return s, nil
}

// Run keeps the session's time until ctx ends.
func (s *Session) Run(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			s.advance(time.Now())
		}
	}
}

func (s *Session) advance(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.watches) > 0 {
		s.heard = now
	}
	s.forget(now)
	switch lasted := now.Sub(s.since); {
	case s.striking && (lasted >= strikeFor || len(s.faults) == 0):
		s.striking, s.since = false, now
	case s.striking:
		s.strikeWatches(now)
	case !s.judgeDeletions(now) && lasted >= healFor && len(s.faults) > 0:
		s.striking, s.since = true, now
	}
}

// draw returns one of the faults that fit and are switched on, once in so many times, and otherwise "".
func (s *Session) draw(fitting []string, oneIn int) string {
	fitting = slices.DeleteFunc(slices.Clone(fitting), func(name string) bool { return !slices.Contains(s.faults, name) })
	if !s.striking || len(fitting) == 0 || s.dice.IntN(oneIn) != 0 {
		return ""
	}
	return fitting[s.dice.IntN(len(fitting))]
}

// delay is how long a watch lags or a request takes.
func (s *Session) delay() time.Duration {
	return 500*time.Millisecond + time.Duration(s.dice.IntN(2500))*time.Millisecond
}

func (s *Session) fired(fault string, about trace.Ref, text string) {
	s.explored.AddFault(reports.FaultCount{Name: fault, Fired: 1})
	s.tell(about, reports.Line{Actor: fault, Text: text, Fault: true})
}

func (s *Session) tell(about trace.Ref, said reports.Line) {
	if said.At = time.Since(s.began); len(s.lines) == 2*keptLines {
		s.lines = slices.Delete(s.lines, 0, keptLines)
	}
	s.lines = append(s.lines, line{said, about})
}

// finding tells the last that happened to an object, and to the watches and requests of its kind.
func (s *Session) finding(check string, object trace.Ref, message string) reports.Finding {
	f := reports.Finding{Check: check, Key: check + " " + object.Kind, Message: message, Seed: s.seed, Count: 1}
	for _, l := range slices.Backward(s.lines) {
		if len(f.Story) < storyLines && (l.about == object || l.about.Kind == object.Kind && l.about.Name == "") {
			f.Story = append(f.Story, l.Line)
		}
	}
	slices.Reverse(f.Story)
	return f
}

// once keeps the first finding of each check and kind.
func once(findings []reports.Finding, f reports.Finding) []reports.Finding {
	if slices.ContainsFunc(findings, func(other reports.Finding) bool { return other.Key == f.Key }) {
		return findings
	}
	return append(findings, f)
}

// Observe is given every stored change.
func (s *Session) Observe(c apiserver.Change) {
	if isBackground(c.Resource.GVR.Resource) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	object := trace.Ref{Group: c.Resource.GVK.Group, Kind: c.Resource.GVK.Kind, Namespace: c.New.GetNamespace(), Name: c.New.GetName()}
	who := writerOf(c.By)
	s.tell(object, reports.Line{Actor: string(who), Text: strings.TrimSpace(fmt.Sprintf("%s %s %s", c.Verb, object, c.Subresource))})
	if who == byOperator {
		s.explored.AddController(reports.ControllerCount{Name: string(byOperator), Writes: 1})
	}
	s.followDeletion(object, who, c)
	s.followChange(object, who, c)
}

// A Role is the Tag of the writes that do not come from the cluster's own controllers.
type Role string

// The roles.
const (
	ByUser     Role = "user"
	byOperator Role = "operator"
	byFault    Role = "another writer"
	byCluster  Role = "cluster"
)

func writerOf(by apiserver.Writer) Role {
	if role, ok := by.Tag.(Role); ok {
		return role
	}
	return byCluster
}

// isBackground reports whether a resource is written all the time. No fault hits it, and no check counts it.
func isBackground(resource string) bool { return resource == "events" || resource == "leases" }

// Report returns the verdict so far.
func (s *Session) Report() *reports.Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &reports.Report{
		Version: reports.Version, Name: "serve", Runs: 1, Seed: s.seed, Digest: reports.AddDigest("", s.seed, 0),
		Explored: s.explored, Findings: slices.Clone(s.findings),
		Notes: []string{"This run was made in real time, so its seed does not repeat it exactly. Whether the operator reached the right state was not checked."},
	}
	r.Explored.Faults, r.Explored.Controllers = slices.Clone(r.Explored.Faults), slices.Clone(r.Explored.Controllers)
	r.Explored.Schedules.Add(s.seed)
	s.reportDeletions(r)
	if s.heard.IsZero() {
		r.Unfinished = []reports.Finding{{Check: "no-operator", Seed: s.seed, Message: "nothing used the operator's kubeconfig, so nothing was tested"}}
	}
	r.Conclude()
	return r
}
