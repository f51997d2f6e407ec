package fault_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/lab"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/story"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// Each script runs one fault against an operator that gives the ConfigMap "app" a Pod and then labels it.

func setUp(mgr ctrl.Manager) error {
	c := mgr.GetClient()
	mgr.GetWebhookServer().Register("/unused", &admission.Webhook{})
	return ctrl.NewControllerManagedBy(mgr).Named("apps").For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		app := &corev1.ConfigMap{}
		if err := c.Get(ctx, request.NamespacedName, app); err != nil || app.Labels["done"] != "" {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app:1"}}},
		}
		if err := errors.Join(ctrl.SetControllerReference(app, pod, c.Scheme()), client.IgnoreAlreadyExists(c.Create(ctx, pod))); err != nil {
			return ctrl.Result{}, err
		}
		app.Labels = map[string]string{"done": "yes"}
		return ctrl.Result{}, c.Update(ctx, app)
	}))
}

const (
	create = "apps create pods default/ for default/app"
	update = "apps update configmaps default/app"
	added  = "op ConfigMap ADDED default/app"
	idle   = "idle after step 1"
)

type departures = []schedule.Departure

var scripts = map[string]struct {
	departures departures
	// story holds lines that come in this order, the fault's own among them.
	story []string
	// pod, if set, describes the Pod in the end.
	pod OmegaMatcher
}{
	"lag": {departures: departures{{Type: "lag", At: added, For: 3 * time.Second}}, story: []string{
		"0s lag: the event of the new ConfigMap app is held back for 3s", "3s creates Pod app"}},
	"watch-drop": {departures: departures{{Type: "watch-drop", At: added, For: 4 * time.Second}}, story: []string{
		"0s watch-drop: the ConfigMap watch is cut off for 4s", "4s starts to watch each ConfigMap", "4s the cache gets the event of the new ConfigMap app"}},
	"watch-expire": {departures: departures{{Type: "watch-expire", At: added}}, story: []string{
		"0s watch-expire: the ConfigMap watch ends with 410 Gone, so the informer has to list again", "the cache gets the list of each ConfigMap", "creates Pod app"}},
	"resync": {departures: departures{{Type: "resync", At: idle}}, story: []string{"resync: the ConfigMap informer replays its cache", "of default/app begins"}},
	"api-error": {departures: departures{{Type: "api-error", At: create, Variant: "503", Moves: 2}}, story: []string{
		"api-error: its create of a Pod fails with a 503, and nothing is stored", "api-error: its create of a Pod fails with a 503", "creates Pod app"}},
	"lost-reply": {departures: departures{{Type: "lost-reply", At: create, Variant: "reset"}}, story: []string{
		"lost-reply: its create of Pod app takes effect, but it is told of a connection reset", "its create of Pod app is refused: AlreadyExists"}},
	"conflict": {departures: departures{{Type: "conflict", At: update}}, story: []string{
		"conflict: another writer moves the version of ConfigMap app", "its update of ConfigMap app is refused: Conflict"}},
	"slow": {departures: departures{{Type: "slow", At: create, For: 5 * time.Second, Variant: "after"}}, story: []string{
		"0s slow: its create of a Pod takes 5s", "0s creates Pod app", "5s updates ConfigMap app"}},
	"crash": {departures: departures{{Type: "crash", At: update, For: 6 * time.Second}}, story: []string{
		"0s crash: the process dies just before its update of ConfigMap app", "6s starts again, with empty memory", "6s updates ConfigMap app"}},
	"stale-replica": {
		departures: departures{{Type: "crash", At: idle}, {Type: "stale-replica", At: "op restart", For: time.Second, Target: "version 1 of ConfigMap app"}},
		story:      []string{"stale-replica: it lists from an API server that has not seen the new Pod app", "its create of Pod app is refused: AlreadyExists"}},
	"drift": {departures: departures{{Type: "drift", At: idle}}, story: []string{"drift: someone deletes Pod app"}},
	"tamper": {departures: departures{{Type: "tamper", At: idle, Variant: "edit", Target: "Pod app /spec/containers/0/image"}}, story: []string{
		`spec.containers[0].image "app:1" → "app:1-edited"`}},
	"pod-failure": {departures: departures{{Type: "pod-failure", At: idle, Variant: "evict"}},
		story: []string{"pod-failure: the kubelet evicts Pod app, which stays as Failed"}, pod: HaveField("Status.Phase", corev1.PodFailed)},
	"pod-failure by a crash": {departures: departures{{Type: "pod-failure", At: idle, Variant: "crash"}},
		story: []string{"pod-failure: the containers of Pod app are killed"}, pod: HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", int32(1))))},
	"platform-webhook": {departures: departures{{Type: "platform-webhook", At: "setup", Variant: "sidecar"}},
		story: []string{"platform-webhook: a webhook of the platform adds a sidecar to every Pod and Pod template"}, pod: HaveField("Spec.Containers", HaveLen(2))},
	"outage": {departures: departures{{Type: "outage", At: create, For: 9 * time.Second}}, story: []string{
		"0s outage: the API server refuses the operators' connections for 9s", "5s its create of a Pod is refused", "10s creates Pod app"}},
	"late-write": {departures: departures{{Type: "late-write", At: create, For: 7 * time.Second, Variant: "timeout"}}, story: []string{
		"0s late-write: its create of a Pod times out, and is stored only 7s later", "0s creates Pod app", "7s its create of a Pod is refused: AlreadyExists"}},
	"sigterm": {departures: departures{{Type: "sigterm", At: idle}}, story: []string{
		"sigterm: the process is told to shut down", "has shut down", "starts again, with empty memory"}},
	"lease-loss": {departures: departures{{Type: "lease-loss", At: create, For: 30 * time.Second}}, story: []string{
		"0s lease-loss: the process cannot reach its Lease for 30s", "0s creates Pod app", "exits: leader election lost"}},
	"webhook-outage": {departures: departures{{Type: "webhook-outage", At: create, For: 2 * time.Second}}, story: []string{
		"webhook-outage: the API server cannot reach the operators' webhooks for 2s"}},
	"node-loss": {departures: departures{{Type: "node-loss", At: idle, For: 2 * time.Minute}}, story: []string{
		"node-loss: Node node-1 cannot be reached for 2m", "Node node-1 can be reached again"}, pod: HaveField("DeletionTimestamp", BeNil())},
	"node-drain": {departures: departures{{Type: "node-drain", At: idle, For: time.Minute}}, story: []string{
		"node-drain: someone drains Node node-1 for 1m", "Node node-1 is no longer being drained"}},
}

func TestEachFaultAlone(t *testing.T) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			g, p := NewWithT(t), plan.Of([]*step.Step{applyApp()}, 1)
			p.Departures = script.departures
			o := run(t, p, name == "lease-loss", nil)
			g.Expect(schedule.Missed(p.Departures, o.Plan.Departures)).To(BeEmpty())
			g.Expect(narrate(o)).To(MatchRegexp(inOrder(script.story...)))
			if script.pod != nil {
				g.Expect(lastPod(o)).To(script.pod)
			}
		})
	}
}

// Whether its controller has workers yet, and so waits for its queue, is a race inside the manager.
func TestAManagerThatIsStoppedAsItStartsMakesNoFurtherMove(t *testing.T) {
	p := plan.Of([]*step.Step{applyApp()}, 1)
	p.Departures = departures{{Type: "sigterm", At: "op watch configmaps"}}
	moves := slices.DeleteFunc(run(t, p, false, nil).Trace, func(e *trace.Entry) bool { return !e.IsMove() })
	NewWithT(t).Expect(moves[:2]).To(HaveExactElements(HaveField("Name", HavePrefix("sigterm")), HaveField("Name", "op has shut down")))
}

func TestNoFaultTakesThePodThatStandsInForMains(t *testing.T) {
	own := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "own", "namespace": "default"},
		"spec": map[string]any{"containers": []any{map[string]any{"name": "main", "image": "op:1"}}},
	}}
	for _, name := range []schedule.Type{"pod-failure", "node-drain", "node-loss"} {
		p := plan.Of([]*step.Step{{Verb: step.Settle}, place(step.Fault{Type: name})}, 1)
		NewWithT(t).Expect(run(t, p, false, nil, own).Intrusions).To(BeEmpty(), "%s", name)
	}
}

func TestAStrangerEditsOnlyWhatTheOperatorIsKnownToHaveSent(t *testing.T) {
	g, history := NewWithT(t), run(t, plan.Of([]*step.Step{applyApp()}, 1), false, nil).History
	targets := func() []schedule.Departure {
		var ledger state.Ledger
		for _, c := range history {
			ledger.Add(c, false)
		}
		return fault.Of("tamper").Targets(ledger.Live(func(*state.Record) bool { return true }))
	}
	g.Expect(targets()).To(And(ContainElement(HaveField("Target", HaveSuffix("/image"))), Not(ContainElement(HaveField("Target", HaveSuffix("/dnsPolicy"))))))
	for _, c := range history {
		c.Sent = nil
	}
	g.Expect(targets()).To(ConsistOf(HaveField("Target", "Pod app")))
}

func TestEachFaultHasAScript(t *testing.T) {
	for _, name := range fault.Types() {
		NewWithT(t).Expect(scripts).To(HaveKey(string(name)))
	}
}

func TestAPlacedStaleReplicaEndsWithItsSettle(t *testing.T) {
	steps := []*step.Step{place(step.Fault{Type: "stale-replica"}), applyApp(), {Verb: step.Settle}, place(step.Fault{Type: "crash"})}
	o := run(t, plan.Of(steps, 1), false, nil)
	g := NewWithT(t)
	g.Expect(o.Fired).To(Equal(map[schedule.Type]int{"crash": 1}))
	g.Expect(o.Warnings).To(ConsistOf(HaveField("Check", check.IdleFault)))
}

func TestInlineRunsHaveReactorsAndPlacedFaults(t *testing.T) {
	p := plan.Of([]*step.Step{place(step.Fault{Type: "conflict"}), applyApp()}, 1)
	p.Inline, p.Departures = true, departures{{Type: fault.Reactor, At: create}}
	quota := &clienttesting.SimpleReactor{Verb: "create", Resource: "pods", Reaction: func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, errors.New("no room")
	}}
	NewWithT(t).Expect(narrate(run(t, p, false, quota))).To(MatchRegexp(inOrder("reactor: its create of a Pod fails", "creates Pod app", "conflict: ", "refused: Conflict")))
}

// Otherwise a loop that a lag brings about would keep the lag from ending.
func TestTimePassesAtEachReconcileOfAnInlineRun(t *testing.T) {
	p := plan.Of([]*step.Step{applyApp()}, 1)
	p.Inline, p.Timing.Latency = true, time.Millisecond
	starts := slices.DeleteFunc(run(t, p, false, nil).Trace, func(e *trace.Entry) bool { return e.Kind != trace.Start })
	NewWithT(t).Expect(starts[1].At - starts[0].At).To(BeNumerically(">=", time.Millisecond))
}

func applyApp() *step.Step {
	app := &unstructured.Unstructured{}
	app.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	app.SetName("app")
	return &step.Step{Verb: step.Apply, Object: app}
}

func place(f step.Fault) *step.Step { return &step.Step{Verb: step.Place, Fault: f} }

func run(t *testing.T, p plan.Plan, elects bool, reactor clienttesting.Reactor, installed ...*unstructured.Unstructured) *check.Outcome {
	t.Helper()
	g := NewWithT(t)
	operator := host.Operator{Name: "op", Setup: setUp, Installed: installed, Options: []func(*ctrl.Options){func(o *ctrl.Options) { o.LeaderElection, o.LeaderElectionID = elects, "op" }}}
	setup := &engine.Setup{Config: world.Config{Scheme: clientgoscheme.Scheme, Quiet: time.Minute, Operators: []world.Operator{{Operator: operator}}}}
	if reactor != nil {
		setup.Reactors = []clienttesting.Reactor{reactor}
	}
	var err error
	setup.Definitions, err = apiserver.Load(nil, nil, setup.Scheme)
	g.Expect(errors.Join(err, setup.Discover())).To(Succeed())
	l, err := lab.Open(t.Context(), setup)
	g.Expect(err).NotTo(HaveOccurred())
	defer l.Close()
	p.Off = []string{string(check.MissedWakeup)}
	o := l.Run(p)
	g.Expect(o.Passed()).To(BeTrue(), "%v %v %v", o.Failure, o.Err, o.Unfinished)
	return o
}

// narrate gives each move a line, with the whole seconds since the first step.
func narrate(o *check.Outcome) string {
	var lines []string
	first := o.Trace[slices.IndexFunc(o.Trace, func(e *trace.Entry) bool { return e.Kind == trace.Step })]
	for _, move := range story.Of(o.Trace).Timeline() {
		lines = append(lines, fmt.Sprintf("%s %s", (move.At-first.At).Truncate(time.Second), move.Text))
	}
	return strings.Join(lines, "\n")
}

func inOrder(lines ...string) string {
	var patterns []string
	for _, line := range lines {
		patterns = append(patterns, `\b`+regexp.QuoteMeta(line))
	}
	return "(?s)" + strings.Join(patterns, ".*\n.*")
}

func lastPod(o *check.Outcome) *corev1.Pod {
	for _, c := range slices.Backward(o.History) {
		if pod, ok := c.Latest().(*corev1.Pod); ok {
			return pod
		}
	}
	return nil
}
