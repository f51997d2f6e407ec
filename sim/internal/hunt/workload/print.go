package workload

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// A Paste is a workload with the settings that a test needs to fail as the hunt did.
type Paste struct {
	Steps []*step.Step
	// Checks and Faults are those that are off until they are named.
	Checks, Faults []string
	// FailedJob, if set, is one whose Pods end with an error.
	FailedJob metav1.Object
}

// A Language prints what an author pastes.
type Language interface {
	Print(Paste) string
	Rule(check.Ignore) string
}

// Scenario is the language of scenario files, which name their operators and files.
type Scenario struct{ Operators, CRDs, Webhooks, RBAC []string }

// Go is the language of tests, in which these objects are at hand as samples.
type Go struct{ Samples []object }

// Rule returns an item of the list "ignore".
func (Scenario) Rule(rule check.Ignore) string {
	fields := map[string]any{"check": rule.Check, "kind": rule.Kind, "field": rule.Field}
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == "" })
	return "ignore: [" + flow(fields) + "]"
}

// Rule returns an item of Config.Ignore.
func (Go) Rule(rule check.Ignore) string { return rule.GoString() }

// A BrokenImage is the tag of one that a hunt sets, with the outcome of its Pods and the name of that in Go.
type BrokenImage struct{ Tag, Outcome, constant string }

// BrokenImages holds them all.
var BrokenImages = []BrokenImage{{vary.NeverReady, builtin.NeverReady, "PodNeverReady"}, {vary.AlwaysFails, builtin.Crash, "PodCrash"}}

// A podRule is an item of Config.Pods, in each language.
type podRule struct{ inScenario, inGo string }

// keptOfAName is how much of a Job's name its Pods surely begin with. The rest may give way to an index and a suffix.
const keptOfAName = 50

// podRules returns those for the broken images that the steps have, and for the failed Job.
func (p Paste) podRules() (rules []podRule) {
	if job := p.FailedJob; job != nil {
		pods := fmt.Sprintf("%.*s*", keptOfAName, cmp.Or(job.GetGenerateName(), job.GetName()+"-"))
		rules = append(rules, podRule{
			fmt.Sprintf("{name: %q, outcome: %s, times: %d}", pods, builtin.Fail, builtin.FailuresOfAJob),
			fmt.Sprintf("{Name: %q, Outcome: sim.PodFail, Times: %d}", pods, builtin.FailuresOfAJob),
		})
	}
	for _, image := range BrokenImages {
		if slices.ContainsFunc(p.Steps, func(s *step.Step) bool {
			return strings.Contains(s.Patch, image.Tag) || s.Object != nil && strings.Contains(flow(s.Object.Object), image.Tag)
		}) {
			rules = append(rules, podRule{
				fmt.Sprintf(`{image: "*%s*", outcome: %s}`, image.Tag, image.Outcome),
				fmt.Sprintf(`{Image: "*%s*", Outcome: sim.%s}`, image.Tag, image.constant),
			})
		}
	}
	return rules
}

// Print returns a scenario file.
func (l Scenario) Print(p Paste) string {
	lines := []string{"apiVersion: reconsim/v1", "kind: Scenario", "spec:"}
	list := func(key string, values []string) {
		if len(values) > 0 {
			lines = append(lines, "  "+key+": "+flow(values))
		}
	}
	list("operators", l.Operators)
	list("crds", l.CRDs)
	list("webhooks", l.Webhooks)
	list("rbac", l.RBAC)
	list("enableBuiltins", []string{"all"})
	list("enableChecks", p.Checks)
	if len(p.Faults) > 0 {
		list("faults", append([]string{"default"}, p.Faults...))
	}
	if rules := p.podRules(); rules != nil {
		lines = append(lines, "  pods: ["+items(rules, func(r podRule) string { return r.inScenario })+"]")
	}
	lines = append(lines, "  steps:")
	secrets := standIns{}
	for _, s := range p.Steps {
		lines = append(lines, "    - "+string(s.Verb)+": "+argument(s, secrets))
	}
	return strings.Join(append(lines, secrets.remark("#")...), "\n")
}

func argument(s *step.Step, secrets standIns) string {
	switch {
	case s.Verb == step.Advance:
		return s.For.String()
	case s.Object == nil:
		return "{}"
	case s.Verb == step.Patch:
		fields := secrets.hide(s.Object.GetKind(), decode(s.Patch))
		metadata, _ := fields["metadata"].(map[string]any)
		maps.Copy(fields, s.Object.DeepCopy().Object)
		maps.Copy(fields["metadata"].(map[string]any), metadata)
		return flow(map[string]any{"resource": fields})
	}
	fields := map[string]any{"resource": secrets.hide(s.Object.GetKind(), s.Object.DeepCopy().Object)}
	if policy := s.Options.PropagationPolicy; policy != nil {
		fields["deletionPropagationPolicy"] = *policy
	}
	return flow(fields)
}

// Print returns the lines of a test.
func (l Go) Print(p Paste) string {
	lines := []string{`config.EnableBuiltins = []string{"all"}`}
	if len(p.Checks) > 0 {
		lines = append(lines, fmt.Sprintf("config.EnableChecks = %#v", p.Checks))
	}
	for _, fault := range p.Faults {
		lines = append(lines, fmt.Sprintf("config.Faults = config.Faults.With(%q)", fault))
	}
	if rules := p.podRules(); rules != nil {
		lines = append(lines, "config.Pods = []sim.PodBehavior{"+items(rules, func(r podRule) string { return r.inGo })+"}")
	}
	lines = append(lines, "sim.Test(t, config,")
	secrets := standIns{}
	for _, s := range p.Steps {
		lines = append(lines, "\t"+call(s, l.Samples, secrets)+",")
	}
	return strings.Join(slices.Concat(lines, []string{")"}, secrets.remark("//")), "\n")
}

func call(s *step.Step, samples []object, secrets standIns) string {
	switch {
	case s.Verb == step.Advance:
		return fmt.Sprintf("sim.Advance(%d*time.Second)", s.For/time.Second)
	case s.Object == nil:
		return "sim.Settle()"
	}
	var target string
	if i := step.Intent(samples).Index(s.Object); i >= 0 && (s.Verb != step.Apply || reflect.DeepEqual(s.Object, samples[i])) {
		target = fmt.Sprintf("samples[%d]", i)
	} else {
		target = "&unstructured.Unstructured{Object: " + literal(secrets.hide(s.Object.GetKind(), s.Object.DeepCopy().Object)) + "}"
	}
	switch policy := s.Options.PropagationPolicy; {
	case s.Verb == step.Apply:
		return "sim.Apply(" + target + ")"
	case s.Verb == step.Patch:
		patch := marshal(secrets.hide(s.Object.GetKind(), decode(s.Patch)))
		if strconv.CanBackquote(patch) {
			return fmt.Sprintf("sim.Patch(%s, `%s`)", target, patch)
		}
		return fmt.Sprintf("sim.Patch(%s, %q)", target, patch)
	case policy != nil:
		return fmt.Sprintf("sim.Delete(%s, client.PropagationPolicy(%q))", target, *policy)
	default:
		return "sim.Delete(" + target + ")"
	}
}

// literal returns a JSON value in Go.
func literal(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "map[string]any{" + entries(value, strconv.Quote, literal) + "}"
	case []any:
		return "[]any{" + items(value, literal) + "}"
	case nil:
		return "nil"
	default:
		return fmt.Sprintf("%#v", value)
	}
}

// flow returns a JSON value as one line of YAML.
func flow(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "{" + entries(value, func(key string) string { return flow(key) }, flow) + "}"
	case []any:
		return "[" + items(value, flow) + "]"
	case []string:
		return "[" + items(value, func(text string) string { return flow(text) }) + "]"
	case string:
		if plain, err := yaml.Marshal(value); err == nil && string(plain) == value+"\n" && !strings.ContainsAny(value, ",:[]{}#?") {
			return value
		}
	}
	return marshal(value)
}

func entries(fields map[string]any, key func(string) string, show func(any) string) string {
	return items(slices.Sorted(maps.Keys(fields)), func(name string) string { return key(name) + ": " + show(fields[name]) })
}

func items[T any](values []T, show func(T) string) string {
	shown := make([]string, len(values))
	for i, value := range values {
		shown[i] = show(value)
	}
	return strings.Join(shown, ", ")
}

func marshal(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a prepared step has no JSON form: %v: %v", value, err))
	}
	return string(data)
}

func decode(patch string) (fields map[string]any) {
	decoder := json.NewDecoder(strings.NewReader(patch))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		panic("the prepared patch " + patch + " is no JSON object: " + err.Error())
	}
	return fields
}

// standIns gives each value of a Secret a made-up one, so that equal values stay equal and no report holds any.
type standIns map[string]string

// hide changes the fields in place.
func (s standIns) hide(kind string, fields map[string]any) map[string]any {
	if kind != "Secret" {
		return fields
	}
	for _, name := range []string{"data", "stringData"} {
		data, _ := fields[name].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			value, ok := data[key].(string)
			if !ok {
				continue
			}
			if s[value] == "" {
				s[value] = fmt.Sprint("stand-in-", len(s)+1)
			}
			if data[key] = s[value]; name == "data" {
				data[key] = base64.StdEncoding.EncodeToString([]byte(s[value]))
			}
		}
	}
	metadata, _ := fields["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")
	return fields
}

func (s standIns) remark(comment string) []string {
	if len(s) == 0 {
		return nil
	}
	return []string{comment + " The values of the Secrets are stand-ins."}
}
