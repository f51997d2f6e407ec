package sim

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Config describes a campaign: the cluster, the operators, and what to check.
type Config struct {
	// Scheme knows the Go types of steps, conditions and managers. Nil stands for
	// the built-in kinds; custom kinds then work as unstructured.
	Scheme *runtime.Scheme
	// CRDs are files or folders of CustomResourceDefinitions.
	CRDs []string
	// Webhooks are files or folders of webhook configurations. The operators
	// serve them, by path.
	Webhooks []string
	// RBAC are files or folders of the operators' roles. If there are any, a
	// request that they do not allow is a finding. Where they hold bindings too,
	// only the roles that are bound count.
	RBAC      []string
	Operators []Operator

	// Converged must hold whenever the cluster is at rest after a Settle, the one
	// that ends each run included. It may be nil.
	Converged Condition
	// Invariants must hold after every write.
	Invariants []Condition
	// EnableChecks names the checks that are off by default and are to run, or is "all".
	EnableChecks []string
	// Ignore switches checks off, for everything or for some objects and fields.
	Ignore []Ignore
	// Quiet is how long nothing may change before the cluster is at rest.
	// 0 stands for five minutes, and the most is a week.
	Quiet time.Duration

	// Faults are those that seeds may draw. The zero value is the default set.
	Faults Faults
	// Reactors are faults of your own. While faults strike, each request of an
	// operator is offered to them in order, and one that handles it answers in
	// the server's place. Undisturbed runs, and a Settle that has healed, ask none.
	Reactors []clienttesting.Reactor

	// Pods says how chosen Pods behave; the first match counts. Of the others,
	// a Job's succeed after five seconds, and the rest become ready.
	Pods []PodBehavior
	// Exec answers the commands that operators run in containers, and Logs their reads of a
	// container's log. Each call is a move, as one of [Call] is. Without Logs, every log is empty.
	Exec func(Command) Output
	Logs func(pod *corev1.Pod, container string) string
	// EnableBuiltins names the optional built-in controllers that run too, or is "all".
	EnableBuiltins []string
	// DisableBuiltins names the built-in controllers that do not run, even if they are enabled.
	DisableBuiltins []string
	// Externals are fakes of services outside the cluster. They are reset before
	// every run, and what they hold is part of its end state.
	Externals []External

	// BeforeRun resets your own fakes before every run, undisturbed and shrinking
	// ones too. It is called inside the run, so its channels and timers are the run's.
	BeforeRun func()
	// AfterRun is given the operators' requests after each seeded run.
	AfterRun func(seed uint64, actions []clienttesting.Action)
	// Progress is called just before each seeded run.
	Progress func(Progress)

	// Runs is the number of seeded runs. 0 stands for 100.
	Runs int
	// Seed is the first run's; the others follow it one by one. It must be below
	// 2^53. With 0, one is picked afresh, and the report names it.
	Seed uint64
	// Jobs is the number of worker processes that share the runs of a campaign, with the
	// same findings and digest as one gives. With 0, RECONSIM_JOBS says, or else this process
	// makes them alone. So it does for a replay, and if AfterRun is set. A worker is this
	// program started again, which must come to the same campaign: see docs/ci.md.
	Jobs int
	// FailFast ends the campaign at its first finding.
	FailFast bool
	// SelfCheck makes every run twice. If the two differ, the verdict is
	// inconclusive, and the report shows the first move that differs.
	SelfCheck bool
	// ReplayFile, if set, is run in place of a campaign. If it no longer fails and
	// its schedule no longer fits the operators, the verdict is inconclusive.
	ReplayFile string
	// ReportDir, if set, gets the report in every format, and the replay files.
	ReportDir string
	// Known is a file of findings that are accepted for now, and do not fail the
	// campaign. WriteKnown accepts all that this campaign finds, and lists them in
	// such a file. With either, FailFast has no effect. A replay ignores both.
	Known, WriteKnown string
}

// A Condition reads the true state of the cluster and says why it is not satisfied.
type Condition func(ctx context.Context, cluster client.Reader) error

// An Ignore is a rule that holds back findings. An empty field matches anything,
// and Namespace and Name may hold the wildcard *.
type Ignore struct {
	// Check is one of [CheckNames].
	Check     string
	Kind      string
	Namespace string
	Name      string
	// Field is a path such as "status.attempts", and covers all that is below it.
	Field string
}

// Progress says how far a campaign has come.
type Progress struct {
	// Seed is that of the run that is about to begin.
	Seed        uint64
	Done, Total int
	Findings    int
}

// A PodBehavior says what becomes of the Pods that match all its selecting fields.
type PodBehavior struct {
	// Namespace, Name and Image may hold the wildcard *. Image matches if any container's does.
	Namespace, Name, Image string
	Labels                 map[string]string

	Outcome PodOutcome
	// After is how long the Pod runs until it is ready, or exits. For an exit, 0 stands for five seconds.
	After time.Duration
	// ExitCode is that of a container that crashes or fails. 0 stands for 1.
	ExitCode int32
	// Times, if set, is how many exits the behaviour causes in one Pod and its replacements.
	Times int
}

// A PodOutcome is what becomes of a Pod.
type PodOutcome string

// The outcomes of a Pod.
const (
	PodReady      PodOutcome = "ready"
	PodNeverReady PodOutcome = "never-ready"
	PodCrash      PodOutcome = "crash"
	PodSucceed    PodOutcome = "succeed"
	PodFail       PodOutcome = "fail"
)
