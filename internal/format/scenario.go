package format

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/sim"
)

// APIVersion is the version of the format.
const APIVersion = "reconsim/v1"

// enums are the lists that "enum" tags name.
var enums = map[string][]string{
	"apiVersion":                    {APIVersion},
	"kind":                          {"Scenario"},
	"fault":                         sim.FaultNames(),
	"check":                         sim.CheckNames(),
	"check to enable":               append(sim.CheckNames(), "all"),
	"check to ignore":               append(sim.CheckNames(), "no-op-write", "surplus-create", "unmatched", "idle-fault", "early-exit"),
	"built-in controller":           sim.BuiltinNames(),
	"built-in controller to enable": append(sim.BuiltinNames(), "all"),
	"verb":                          {"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "call"},
	"policy":                        {"Background", "Foreground", "Orphan"},
	"subresource":                   {"status"},
	"outcome":                       {string(sim.PodReady), string(sim.PodNeverReady), string(sim.PodCrash), string(sim.PodSucceed), string(sim.PodFail)},
}

// A Scenario is one document of a scenario file.
type Scenario struct {
	Place      input.Place
	Document   *yaml.Node
	APIVersion string   `key:"apiVersion,required" enum:"apiVersion" doc:"The version of the format."`
	Kind       string   `key:"kind,required" enum:"kind" doc:"What the document is."`
	Metadata   Metadata `key:"metadata" doc:"The scenario's identity."`
	Spec       Spec     `key:"spec,required" doc:"The cluster, the steps and what to check."`
}

// Metadata identifies a scenario.
type Metadata struct {
	Name        string            `key:"name" doc:"The name in reports. By default, that of the file."`
	Labels      map[string]string `key:"labels" doc:"For your own tools."`
	Annotations map[string]string `key:"annotations" doc:"For your own tools."`
}

// Spec is a campaign.
type Spec struct {
	Description     string        `key:"description" doc:"For the reader."`
	Operators       []Text        `key:"operators" doc:"Registered operators, by name. An empty list leaves the built-in controllers."`
	CRDs            []Path        `key:"crds" doc:"Files or folders of CustomResourceDefinitions."`
	Webhooks        []Path        `key:"webhooks" doc:"Files or folders of webhook configurations, which the operators serve."`
	RBAC            []Path        `key:"rbac" doc:"Files or folders of the operators' roles. A request that they do not allow is a finding."`
	Runs            int           `key:"runs" min:"1" doc:"The number of seeded runs. By default, 100."`
	Seed            int           `key:"seed" min:"1" doc:"The first run's seed. By default, one is picked afresh."`
	Faults          *Faults       `key:"faults" doc:"The faults that seeds may draw: default, all, none, or a list of names."`
	Quiet           time.Duration `key:"quiet" longest:"168h" doc:"How long nothing may change before the cluster is at rest. By default, 5m."`
	DisableBuiltins []string      `key:"disableBuiltins" enum:"built-in controller" doc:"Built-in controllers that do not run."`
	EnableBuiltins  []string      `key:"enableBuiltins" enum:"built-in controller to enable" doc:"Built-in controllers that run although they are off by default, or all."`
	Pods            []Pod         `key:"pods" doc:"How chosen Pods behave; the first match counts. The others become ready."`
	Invariants      []Rule        `key:"invariants" doc:"What must hold after every write."`
	EnableChecks    []string      `key:"enableChecks" enum:"check to enable" doc:"Checks that run although they are off by default, or all."`
	Ignore          []Ignore      `key:"ignore" doc:"Findings to hold back."`
	Expect          []string      `key:"expect" enum:"check" doc:"Checks that must fail for the scenario to pass."`
	Steps           []Step        `key:"steps,required" doc:"What the user does, in order. Every run ends with a settle."`
}

// A Step has exactly one verb. The verbs are its pointer fields.
type Step struct {
	Place       input.Place
	Name        string         `key:"name" doc:"A name for messages."`
	Description string         `key:"description" doc:"For the reader."`
	Apply       *Source        `key:"apply" doc:"Create or update objects by a forced server-side apply."`
	Patch       *Patch         `key:"patch" doc:"Send the given fields as a JSON merge patch, once the object exists."`
	Delete      *Delete        `key:"delete" doc:"Delete objects. One that is already gone is no error."`
	Assert      *Assert        `key:"assert" doc:"Settle, then match the fields given, or evaluate CEL."`
	Error       *Source        `key:"error" doc:"Settle, then require that nothing matches the fields given."`
	Settle      *struct{}      `key:"settle" doc:"Heal all faults, wait for rest, and run the checks."`
	Advance     *time.Duration `key:"advance" doc:"Let virtual time pass."`
	Restart     *Restart       `key:"restart" doc:"Stop an operator gracefully, and start it again."`
	Upgrade     *Upgrade       `key:"upgrade" doc:"Restart an operator with the code of another."`
	Fault       *Fault         `key:"fault" doc:"Place a fault by hand."`
	Replay      *Replay        `key:"replay" doc:"Do what users did in a recorded watch stream, list or audit log."`
	Hunt        *Source        `key:"hunt" doc:"Make the workloads from these samples. A scenario that hunts has no other verb."`
}

// A Source holds objects, in exactly one of two ways.
type Source struct {
	File     *Path     `key:"file" doc:"A file, a folder or a glob of manifests."`
	Resource *Resource `key:"resource" doc:"An object, written in place."`
}

// Patch is the verb patch.
type Patch struct {
	Source
	Subresource string `key:"subresource" enum:"subresource" doc:"Patch this subresource instead of the object."`
}

// Delete is the verb delete.
type Delete struct {
	Source
	Propagation string `key:"deletionPropagationPolicy" enum:"policy" doc:"What becomes of dependents. By default, Background."`
}

// Assert is the verb assert: a Source or a Condition.
type Assert struct {
	Source
	Condition
}

// A Condition is an expression about the cluster.
type Condition struct {
	CEL     *Expression `key:"cel" doc:"A CEL expression that must be true. It can use cluster.list, cluster.get and, with each, self."`
	Each    *Selector   `key:"each" doc:"Evaluate the expression once for each of these objects, as self."`
	Message string      `key:"message" doc:"What to say if the expression is false."`
}

// A Rule is an invariant.
type Rule struct {
	Name string `key:"name" doc:"A name for messages."`
	Condition
}

// A Selector picks objects of one kind.
type Selector struct {
	Kind      Text              `key:"kind,required" doc:"Such as Pod, or Widget.example.com."`
	Namespace string            `key:"namespace" doc:"By default, all."`
	Name      string            `key:"name" doc:"By default, any."`
	Labels    map[string]string `key:"labels" doc:"Labels that the objects have."`
}

// Fault is the verb fault.
type Fault struct {
	Type     string        `key:"type,required" enum:"fault" doc:"The fault."`
	Operator *Text         `key:"operator" doc:"The operator that is hit. By default, any."`
	Kind     *Text         `key:"kind" doc:"The kind of the watches, requests or object that are hit."`
	Name     string        `key:"name" doc:"The name of the object; it may hold *."`
	Verb     string        `key:"verb" enum:"verb" doc:"The verb of the requests that are hit."`
	For      time.Duration `key:"for" doc:"How long a lag, a slow request or a crash lasts. The default depends on the fault."`
	Count    int           `key:"count" min:"1" doc:"How many requests are hit. By default, 1."`
	On       *Trigger      `key:"on" doc:"Hold the fault back until this happens."`
}

// A Trigger sets a placed fault off.
type Trigger struct {
	Verb        string `key:"verb" enum:"verb" doc:"The verb of an operator's request."`
	Kind        *Text  `key:"kind" doc:"The kind of the object."`
	Name        string `key:"name" doc:"The name of the object; it may hold *."`
	Subresource string `key:"subresource" doc:"Such as status."`
	Nth         int    `key:"nth" min:"1" doc:"The match that counts. By default, the first."`
	Change      bool   `key:"change" doc:"Wait for a stored change, by anyone, rather than for a request."`
}

// Replay is the verb replay.
type Replay struct {
	File        Path          `key:"file,required" doc:"The recording."`
	Kinds       []Text        `key:"kinds" doc:"Replay only these kinds."`
	Namespaces  []string      `key:"namespaces" doc:"Replay only these namespaces, and objects that are in none."`
	SkipWriters []string      `key:"skipWriters" doc:"The user names, programs or field managers of the operator in the recording; they may hold *. By default, they are guessed."`
	MaxGap      time.Duration `key:"maxGap" doc:"Shorten longer pauses to this."`
}

// Pod says what becomes of the Pods that match it.
type Pod struct {
	Place     input.Place
	Namespace string            `key:"namespace" doc:"By default, all."`
	Name      string            `key:"name" doc:"It may hold *."`
	Labels    map[string]string `key:"labels" doc:"Labels that the Pods have."`
	Image     string            `key:"image" doc:"The image of any container."`
	Outcome   string            `key:"outcome,required" enum:"outcome" doc:"What becomes of the Pods."`
	After     time.Duration     `key:"after" doc:"How long a Pod runs until its outcome."`
	ExitCode  int32             `key:"exitCode" min:"1" doc:"That of a container that crashes or fails. By default, 1."`
	Times     int               `key:"times" min:"1" doc:"Limit the behaviour to this many exits. Pods of one name or generateName share the count."`
}

// Ignore holds back the findings that match it.
type Ignore struct {
	Place     input.Place
	Check     string `key:"check" enum:"check to ignore" doc:"By default, every check."`
	Kind      *Text  `key:"kind" doc:"By default, every kind."`
	Namespace string `key:"namespace" doc:"It may hold *."`
	Name      string `key:"name" doc:"It may hold *."`
	Field     string `key:"field" doc:"A path such as status.attempts, with all that is below it."`
}
