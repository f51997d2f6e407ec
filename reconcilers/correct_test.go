package reconcilers_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/reconcilers/habits"
	"github.com/reconsim/reconsim/reconcilers/replicas"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/sim"
)

var runs = flag.Int("runs", 4, "the number of runs that each fix, habit and example must pass")

// A correct controller comes with what its user does.
type correct struct {
	name     string
	operator sim.Operator
	steps    []sim.Step
}

var (
	edited = steps(sim.Apply(plain), editToB, settle, sim.Patch(plain, `{"spec":{"value":"c"}}`))
	reborn = steps(sim.Apply(plain), editToB, settle, sim.Delete(plain), sim.Apply(plain))
)

var correctHabits = []correct{
	habit("filter-with-finalizer", habits.FilterWithFinalizer, reborn),
	habit("polling", habits.Polling, steps(sim.Apply(plain), sim.Apply(configMap("a")), settle, sim.Apply(configMap("b")))),
	habit("heartbeat", habits.Heartbeat, edited),
	habit("random-secret", habits.RandomSecret, reborn),
	habit("start-time", habits.StartTime, reborn),
	habit("unconditional-update", habits.UnconditionalUpdate, reborn),
	habit("unconditional-apply", habits.UnconditionalApply, reborn),
	habit("already-exists", habits.AlreadyExists, reborn),
	habit("child-of-gone-owner", habits.ChildOfGoneOwner, steps(sim.Apply(plain), sim.Delete(plain))),
	habit("terminal-error", habits.TerminalError, steps(sim.Apply(plain), settle, sim.Patch(plain, `{"spec":{"value":"5m"}}`), editToB)),
}

func habit(name string, setup func(ctrl.Manager) error, steps []sim.Step) correct {
	return correct{name, sim.Manager("operator", setup), steps}
}

func TestFixesPass(t *testing.T) {
	for _, b := range catalogue {
		t.Run(b.name, func(t *testing.T) { passes(t, b.config(bugs.Fixed), b.steps) })
	}
}

func TestHabitsPass(t *testing.T) {
	for _, h := range correctHabits {
		t.Run(h.name, func(t *testing.T) { passes(t, configFor(h.operator), h.steps) })
	}
}

// Each file under testdata/false-alarms is a run in which a correct habit was once
// taken for a hot loop. While its cache still has a deleted owner, a controller makes
// the child again as fast as the garbage collector removes it, and a fault prolongs that.
func TestChurnUnderAFaultIsNoHotLoop(t *testing.T) {
	for _, path := range files(t, "testdata/false-alarms/*.replay.json") {
		name := strings.TrimSuffix(filepath.Base(path), ".replay.json")
		t.Run(name, func(t *testing.T) {
			h := correctHabits[slices.IndexFunc(correctHabits, func(h correct) bool { return h.name == name })]
			config := configFor(h.operator)
			config.ReplayFile = path
			g, report := NewWithT(t), explore(t, config, h.steps)
			g.Expect(report).To(matchers.HavePassed())
			g.Expect(report.Explored.Controllers).To(ContainElement(HaveField("Writes", BeNumerically(">", 20))), "the run no longer makes the churn")
		})
	}
}

// The user orphans a WebApp's children before they exist, so the Service that is made next stays its own.
func TestDeletingAChildThatCameTooLateIsNotWrong(t *testing.T) {
	g, config := NewWithT(t), configFor(sim.Manager("webapp", webapp.Setup))
	config.ReplayFile = "testdata/late-child.replay.json"
	report := explore(t, config, nil)
	g.Expect(report).To(matchers.HavePassed())
	g.Expect(report.Explored.Controllers).To(ConsistOf(HaveField("Writes", 6)), "it is to add and remove its finalizer, make three children and delete one")
}

// Which claims a StatefulSet has made and left depends on how far it had come when the user acted.
func TestAUserWhoDoesNotWaitRaisesNoAlarm(t *testing.T) {
	scale := func(n int) sim.Step { return sim.Patch(stored, fmt.Sprintf(`{"spec":{"replicas":%d}}`, n)) }
	for name, steps := range map[string][]sim.Step{
		"a pause before a delete": {sim.Apply(stored), sim.Advance(time.Second), sim.Delete(stored)},
		"a pause before an edit":  {sim.Apply(stored), settle, sim.Delete(stored), settle, sim.Apply(stored), sim.Advance(time.Second), scale(1)},
		"a delete in a scale-in":  {sim.Apply(stored), settle, scale(3), scale(2), sim.Delete(stored)},
		"a delete after edits":    {sim.Apply(stored), settle, scale(0), scale(2), sim.Delete(stored)},
	} {
		t.Run(name, func(t *testing.T) {
			config := configFor(managed(bugs.MissedTermination)(bugs.Fixed))
			config.Seed, config.Runs = 1, 40
			NewWithT(t).Expect(explore(t, config, steps)).To(matchers.HavePassed())
		})
	}
}

func TestExamplesPass(t *testing.T) {
	t.Run("webapp", func(t *testing.T) {
		passes(t, configFor(sim.Manager("webapp", webapp.Setup)), scaled(&apis.WebApp{ObjectMeta: demo}))
	})
	t.Run("replicas", func(t *testing.T) {
		config := configFor(sim.Process("replicas", replicas.Run))
		config.Invariants = []sim.Condition{replicas.NoSurplus}
		passes(t, config, scaled(&apis.WorkerPool{ObjectMeta: demo}))
	})
}

func scaled(obj client.Object) []sim.Step {
	return steps(
		sim.Apply(obj), sim.Patch(obj, `{"spec":{"replicas":4}}`), settle,
		sim.Patch(obj, `{"spec":{"replicas":2}}`), sim.Delete(obj), sim.Apply(obj),
	)
}

func passes(t *testing.T, config sim.Config, steps []sim.Step) {
	t.Helper()
	config.Seed, config.Runs = *first, *runs
	report := explore(t, config, steps)
	NewWithT(t).Expect(report).To(matchers.HavePassed())
	t.Log(report)
}
