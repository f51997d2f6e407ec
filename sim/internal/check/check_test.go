package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	user     = trace.ByUser
	operator = trace.ByOperator
)

func makesChild(s *scene) { s.write(operator, "Thing child", "spec: {size: 1}") }

// losesRoute has a call delete what was outside the cluster at the last rest.
func losesRoute(s *scene) {
	route := state.Object{Ref: trace.Ref{Group: state.ExternalGroup, Kind: "Route", Name: "r"}}
	s.Outcome.Rests = []Rest{{State: state.Snapshot{route}}}
	s.hear(s.suite.Stored(&s.View, trace.Ref{}))
}

// exits has the operator end each time that it is started.
func exits(s *scene, err error) {
	replica := s.Rest.AddReplica("op")
	for range 4 {
		replica.Started(nil)
		replica.Exited(err)
	}
	s.settle()
}

var scripts = []struct {
	check  *Check
	when   string
	script func(*scene)
	// want is what the check says, or empty if it passes.
	want string
}{
	{converged, "the user's condition fails", func(s *scene) {
		s.Converged = func(context.Context, client.Reader) error { return errors.New("no child") }
		s.settle()
	}, "at rest, no child"},
	{converged, "a status is behind, and there is nothing to compare with", func(s *scene) {
		s.write(user, "Thing a", "metadata: {generation: 2}, status: {observedGeneration: 1}")
		s.settle()
	}, "warning: Thing a is at generation 2, but at rest its status.observedGeneration is still 1"},
	{converged, "a status is behind in this run alone", func(s *scene) {
		s.Yardstick = usualRuns(makesChild).Baseline(plan.Plan{}).Yardstick
		s.write(user, "Thing a", "metadata: {generation: 2}, status: {observedGeneration: 1}")
		s.settle()
	}, "Thing a is at generation 2, but at rest its status.observedGeneration is still 1"},
	{invariant, "one fails after a write", func(s *scene) {
		s.Invariants = []Condition{func(context.Context, client.Reader) error { return errors.New("too many") }}
		makesChild(s)
	}, "too many"},
	{hotLoop, "a field flips", func(s *scene) {
		makesChild(s)
		flip := s.write(operator, "Thing child", "spec: {size: 2}")
		s.notice(trace.Loop{How: trace.Rewrites, Object: flip.Object, Changes: []*trace.Change{flip}})
	}, "Thing child is written without end by op: spec.size changes each time, and each change brings on the next"},
	{hotLoop, "a Pod is replaced, and the kubelet only finishes its deletion", func(s *scene) {
		born := s.write(operator, "Pod a", "spec: {}")
		leaving := s.write(operator, "Pod a", `metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}`)
		gone := s.write(trace.ByCluster, "Pod a", "")
		gone.By.Name = "kubelet"
		s.notice(trace.Loop{How: trace.Rewrites, Object: gone.Object, Changes: []*trace.Change{born, leaving, gone}})
	}, "objects such as Pod a are created and deleted again without end, by op"},
	{hotLoop, "each look brings a rollout", func(s *scene) {
		for i := range loopRollouts + 1 {
			s.write(operator, "Deployment web", fmt.Sprintf("metadata: {generation: %d}, spec: {template: {nonce: %d}}", i+1, i))
		}
	}, "Deployment web is written without end by op: spec.template.nonce changes each time, and each change brings on the next"},
	{errorLoop, "the operator always exits", func(s *scene) { exits(s, errors.New("no licence")) }, "op exits each time that it is started: no licence"},
	{earlyExit, "the operator always returns", func(s *scene) { exits(s, nil) },
		"warning: op returns each time that it is started; a process should run until its context ends"},
	{stuckReconcile, "one never returns", func(s *scene) {
		s.notice(trace.Stuck{Reconcile: &trace.Reconcile{Controller: "things", Key: "a"}, Frame: "a.go:7", Stack: "a stack"})
	}, "things: the reconcile of a never returns; it waits in a.go:7"},
	{stuckDeletion, "the operator's finalizer stays", func(s *scene) {
		s.write(operator, "Thing a", "metadata: {finalizers: [example.com/x], deletionTimestamp: '2027-01-01T00:00:00Z'}")
		s.settle()
	}, "Thing a is still terminating at rest: nobody removes the finalizer example.com/x"},
	{stuckDeletion, "the user's finalizer stays", func(s *scene) {
		s.write(user, "Thing a", "metadata: {finalizers: [example.com/x], deletionTimestamp: '2027-01-01T00:00:00Z'}")
		s.settle()
	}, ""},
	{missedWakeup, "a restart brings work to light", func(s *scene) { s.probe("Thing child", "spec: {}", false) },
		"the cluster was at rest with work left undone: after a restart the operator created Thing child"},
	{missedWakeup, "every restart changes the same", func(s *scene) { makesChild(s); s.probe("Thing child", "spec: {size: 2}", true) }, ""},
	{restart, "every restart makes a new password", func(s *scene) {
		s.write(operator, "Secret admin", "data: {password: YQ==}")
		s.probe("Secret admin", "data: {password: Yg==}", true)
	}, "with nothing changed, a restart made op write new data into Secret admin"},
	{restart, "every restart makes another Secret", func(s *scene) { s.probe("Secret key-2", "data: {key: YQ==}", true) },
		"with nothing changed, a restart made op write new data into Secret key-2"},
	{restart, "a restart deletes", func(s *scene) { makesChild(s); s.probe("Thing child", "", true) }, "with nothing changed, a restart made op delete Thing child"},
	{restart, "a restart writes a status", func(s *scene) { makesChild(s); s.probe("Thing child", "spec: {size: 1}, status: {starts: 2}", true) }, ""},
	{divergence, "a field differs", func(s *scene) { s.write(operator, "Thing child", "spec: {size: 2}"); s.compare(makesChild) },
		"Thing child ends with spec.size 2, but with 1 in every undisturbed run"},
	{divergence, "only a condition's reason differs", func(s *scene) {
		s.write(operator, "Thing a", "status: {conditions: [{type: Ready, status: 'True', reason: Retried}]}")
		s.compare(func(s *scene) {
			s.write(operator, "Thing a", "status: {conditions: [{type: Ready, status: 'True', reason: Made}]}")
		})
	}, "warning: status.conditions[Ready].reason of Thing a tells how it got to its end state, which depends on timing and faults"},
	{divergence, "a lost Pod has left a mark", func(s *scene) { s.intrude(trace.Mishap, "Thing child", "spec: {size: 2}"); s.compare(makesChild) },
		"question: Thing child ends with spec.size 2, but with 1 in every undisturbed run"},
	{divergence, "drift has made Kubernetes add a claim", func(s *scene) {
		makesChild(s)
		s.intrude(trace.Drift, "Thing child", "spec: {size: 2}")
		s.write(trace.ByCluster, "PersistentVolumeClaim data-1", "spec: {}")
		makesChild(s)
		s.compare(makesChild)
	}, ""},
	{divergence, "something outside outlives its owner", func(s *scene) {
		s.externals = state.Snapshot{{Ref: trace.Ref{Kind: "Bucket", Name: "b"}, Owner: trace.Ref{Kind: "Thing", Name: "a"}}}
		s.end()
	}, "Bucket b is leaked outside the cluster: Thing a, for which it was made, is gone"},
	{wrongDelete, "the operator deletes what it usually keeps", func(s *scene) { makesChild(s); s.write(operator, "Thing child", ""); s.compare(makesChild) },
		"op deleted Thing child, which no undisturbed run ever deletes"},
	{wrongDelete, "the operator deletes what has drifted", func(s *scene) {
		makesChild(s)
		s.intrude(trace.Drift, "Thing child", "spec: {size: 2}")
		s.write(operator, "Thing child", "")
		s.compare(makesChild)
	}, ""},
	{surplusCreate, "the operator deletes what it usually never makes", func(s *scene) {
		s.suite = append(s.suite, wrongDelete)
		s.write(operator, "Thing spare", "spec: {}")
		s.write(operator, "Thing spare", "")
		s.compare(makesChild)
	}, "warning: op created and deleted again a Thing that undisturbed runs do without"},
	{panics, "a handler panics", func(s *scene) { s.notice(trace.Panic{Where: "a handler", Frame: "a.go:7", Value: "boom"}) }, "a handler panicked in a.go:7: boom"},
	{cacheMutation, "a cached object is changed", func(s *scene) {
		s.notice(trace.Mutation{
			Operator: "op", Object: trace.Ref{Kind: "Thing", Name: "a"}, Before: parse("Thing", "a", "spec: {size: 1}"), After: parse("Thing", "a", "spec: {size: 2}"),
		})
	}, "op changed spec.size of Thing a inside its informer's cache; DeepCopy an object before changing it"},
	{forbidden, "a request is denied", func(s *scene) { s.notice(trace.Denial{Advice: "op may not get pods"}) }, "op may not get pods"},
	{unrepaired, "an edit stays", func(s *scene) { makesChild(s); s.intrude(trace.Tampering, "Thing child", "spec: {size: 2}"); s.end() },
		"question: someone edited spec.size of Thing child, and it stays so"},
	{unrepaired, "a child stays away", func(s *scene) { makesChild(s); s.intrude(trace.Tampering, "Thing child", ""); s.end() },
		"question: someone deleted Thing child, and nothing made it again"},
	{unrepaired, "an edit is undone", func(s *scene) {
		makesChild(s)
		s.intrude(trace.Tampering, "Thing child", "spec: {size: 2}")
		makesChild(s)
		s.end()
	}, ""},
	{unrepaired, "an evicted Pod stays", func(s *scene) {
		s.write(operator, "Pod a", "spec: {}")
		s.intrude(trace.Mishap, "Pod a", "status: {phase: Failed}")
		s.end()
	}, "question: the kubelet evicted Pod a, which stays as Failed, and nothing took its place"},
	{unrepaired, "a deleted claim is still terminating", func(s *scene) {
		s.write(operator, "PersistentVolumeClaim data", "spec: {}")
		s.intrude(trace.Tampering, "PersistentVolumeClaim data", `metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}`)
		s.end()
	}, ""},
	{unrepaired, "an evicted Pod is replaced", func(s *scene) {
		s.write(operator, "Pod a", "spec: {}")
		s.intrude(trace.Mishap, "Pod a", "status: {phase: Failed}")
		s.write(operator, "Pod b", "spec: {}")
		s.end()
	}, ""},
	{needlessDelete, "something outside goes for a while", func(s *scene) { losesRoute(s); s.compare(makesChild) },
		"question: the operator deleted Route r, though it deletes no Route in an undisturbed run"},
	{needlessDelete, "a claim is made anew", func(s *scene) { remakesClaim(s, trace.ByOperator); s.compare(makesChild) },
		"question: the operator deleted PersistentVolumeClaim data, which was then made anew"},
	{needlessDelete, "a claim is made anew after an edit", func(s *scene) { remakesClaim(s, trace.ByUser); s.compare(makesChild) }, ""},
	{needlessDelete, "it does in every run", func(s *scene) {
		losesRoute(s)
		s.compare(func(usual *scene) { usual.suite = Suite{needlessDelete}; losesRoute(usual) })
	}, ""},
	{noOpWrite, "an undisturbed run has one", func(s *scene) {
		s.Outcome.Plan.Undisturbed = true
		s.notice(trace.NoOp{Caller: "op", Shape: "update pods"})
	}, `warning: op sends "update pods" requests that change nothing; comparing first would save them`},
	{noOpWrite, "a disturbed run has one", func(s *scene) { s.notice(trace.NoOp{}) }, ""},
	{idleFault, "a placed fault misses", func(s *scene) {
		s.notice(trace.Miss{Step: &step.Step{Verb: step.Place, Fault: step.Fault{Type: "lag"}}})
	},
		"warning: step 1 (fault lag): the fault never struck, since nothing that it names happened before the next settle"},
	{idleFault, "the fault needs something", func(s *scene) {
		s.notice(trace.Miss{Step: &step.Step{Verb: step.Place, Fault: step.Fault{Type: "pod-failure"}}, Needs: "a Pod"})
	},
		"warning: step 1 (fault pod-failure): the fault never struck, since nothing that it names happened before the next settle; it needs a Pod"},
}

// remakesClaim has someone write another object between the delete and the create.
func remakesClaim(s *scene, between trace.Role) {
	s.write(operator, "PersistentVolumeClaim data", "spec: {}")
	s.write(operator, "PersistentVolumeClaim data", "")
	s.write(between, "Thing a", "spec: {size: 2}")
	s.write(operator, "PersistentVolumeClaim data", "spec: {}")
	s.Outcome.History = s.Ledger.History
}

func TestEachCheckAlone(t *testing.T) {
	for _, c := range scripts {
		t.Run(string(c.check.Name)+" when "+c.when, func(t *testing.T) {
			s := newScene(c.check)
			c.script(s)
			if got := strings.Join(s.said, "\n"); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestOptInChecksAreOffUntilNamed(t *testing.T) {
	if slices.Contains((&Settings{}).Suite(nil), restart) || !slices.Contains((&Settings{Enabled: []Name{Restart}}).Suite(nil), restart) {
		t.Error("restart is on by default, or cannot be switched on")
	}
}

func TestAClaimThatAStrangerHasGrownCanGetNoRepair(t *testing.T) {
	for size, want := range map[string]int{"2Gi": 0, "500Mi": 1} {
		s := newScene(unrepaired)
		s.write(trace.ByOperator, "PersistentVolumeClaim data", "spec: {resources: {requests: {storage: 1Gi}}}")
		s.intrude(trace.Tampering, "PersistentVolumeClaim data", "spec: {resources: {requests: {storage: "+size+"}}}")
		if s.end(); len(s.said) != want {
			t.Errorf("with %s, the check says %q", size, s.said)
		}
	}
}
