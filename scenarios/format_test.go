package scenarios_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
)

const schemaFile = "scenario.schema.json"

func TestSchemaIsCurrent(t *testing.T) {
	want, err := format.Schema()
	if err == nil && *update {
		err = os.WriteFile(schemaFile, want, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := input.ReadFile(schemaFile); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date; run `make schema` (%v)", schemaFile, err)
	}
}

// validateBySchema judges a scenario as an editor would.
func validateBySchema(text string) error {
	GinkgoHelper()
	var schema spec.Schema
	Expect(json.Unmarshal([]byte(contents(schemaFile)), &schema)).To(Succeed())
	documents, err := input.Parse(input.Place{Line: 1}, []byte(text))
	Expect(err).NotTo(HaveOccurred())
	value, err := input.Value("", documents[0])
	Expect(err).NotTo(HaveOccurred())
	return validate.AgainstSchema(&schema, value, strfmt.Default)
}

func contents(path string) string {
	GinkgoHelper()
	text, err := input.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func load(text string) ([]*plan.Plan, error) {
	return plan.Load(registered(), filepath.Join(folder("s.yaml", text), "s.yaml"))
}

func steps(list string) string { return scenario("steps: [" + list + "]") }

var _ = Describe("the format", func() {
	DescribeTable("is refused by the reader and by the schema alike", func(text, want string) {
		Expect(load(text)).Error().To(MatchError(ContainSubstring(want)))
		Expect(validateBySchema(text)).NotTo(Succeed())
	},
		Entry(nil, scenario("operator: [webapp]", "steps: [settle]"), `s.yaml:4:3: unknown field "operator"; did you mean "operators"?`),
		Entry(nil, steps("{aply: {}}"), `s.yaml:4:12: unknown verb "aply"; did you mean "apply"?`),
		Entry(nil, steps("explode"), `unknown verb "explode" (valid: name, description, apply, patch,`),
		Entry(nil, steps("{settle: {}, advance: 1s}"), `a step has both "settle" and "advance"`),
		Entry(nil, steps("{name: idle}"), "a step needs one of: apply, patch"),
		Entry(nil, steps("{apply: app.yaml}"), "apply must be a map, with keys among: file, resource"),
		Entry(nil, steps("{apply: {}}"), "apply needs one of: file, resource"),
		Entry(nil, steps("{assert: {file: a, message: b}}"), `"message" needs "cel"`),
		Entry(nil, steps("{apply: {resource: {kind: Pod}}}"), "s.yaml:4:30: the Pod needs an apiVersion"),
		Entry(nil, steps("{advance: 10}"), "advance must be a duration such as 30s"),
		Entry(nil, steps("{advance: -1s}"), "advance must be a duration"),
		Entry(nil, steps("{fault: {type: crahs}}"), `unknown fault "crahs"; did you mean "crash"?`),
		Entry(nil, steps("{fault: {kind: Pod}}"), `fault needs "type"`),
		Entry(nil, steps(""), "steps is empty"),
		Entry(nil, scenario("runs: 0", "steps: [settle]"), "runs must be a whole number, at least 1"),
		Entry(nil, scenario("faults: [lag, slwo]", "steps: [settle]"), `s.yaml:4:17: unknown fault "slwo"; did you mean "slow"?`),
		Entry(nil, scenario("enableBuiltins: [cronjbo]", "steps: [settle]"), `s.yaml:4:20: unknown built-in controller to enable "cronjbo"; did you mean "cronjob"?`),
		Entry(nil, scenario("disableBuiltins: [all]", "steps: [settle]"), `s.yaml:4:21: unknown built-in controller "all"`),
		Entry(nil, scenario("expect: [hotloop]", "steps: [settle]"), `did you mean "hot-loop"?`),
		Entry(nil, scenario("steps: {settle: {}}"), "steps must be a list"),
		Entry(nil, header, `a scenario needs "spec"`),
		Entry(nil, strings.Replace(steps("settle"), "/v1", "/v2", 1), `apiVersion is "reconsim/v2", and this reconsim reads "reconsim/v1"`),
	)

	DescribeTable("has mistakes that only the reader sees", func(text, want string) {
		Expect(load(text)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, scenario("runs: 1", "runs: 2", "steps: [settle]"), `s.yaml:5:3: "runs" is given twice`),
		Entry(nil, scenario("operators: [webap]", "steps: [settle]"), `s.yaml:4:15: unknown operator "webap"; did you mean "webapp"?`),
		Entry(nil, scenario("pods: [{outcome: ready, times: 2}]", "steps: [settle]"), "s.yaml:4:10: the outcome ready has no exits"),
		Entry(nil, scenario("ignore: [{check: panic}, {}]", "steps: [settle]"), "s.yaml:4:28: the rule is empty"),
		Entry(nil, scenario("steps:", "- assert:", "    cel: ! has(cluster.get('Node', '', 'a').spec)"), "s.yaml:6:12: YAML takes the ! at the start"),
		Entry(nil, scenario("steps:", "- assert:", "    cel: !true"), "put the expression in quotes"),
		Entry(nil, scenario("crds: [nowhere]", "steps: [settle]"), "s.yaml:4:10: "),
		Entry(nil, steps("{apply: {file: app.yaml}}"), "app.yaml: no such file or directory (paths are relative to the scenario file)"),
		Entry(nil, steps("{fault: {type: lag, kind: Deploymnet}}"), `unknown kind "Deploymnet"; did you mean "Deployment"?`),
		Entry(nil, steps("{fault: {type: crash, operator: webapp}}"), `unknown operator "webapp"`),
		Entry(nil, steps("restart"), `s.yaml:4:11: spec.operators has 0, so the step needs "operator"`),
		Entry(nil, scenario("operators: [webapp]", "steps: [{restart: replicas}]"), "it must be one of spec.operators"),
		Entry(nil, scenario("operators: [webapp]", "steps: [{upgrade: {to: replica}}]"), `did you mean "replicas"?`),
		Entry(nil, scenario("quiet: 200h", "steps: [settle]"), `s.yaml:4:10: quiet must be at most 168h, not "200h"`),
		Entry(nil, steps("{assert: {cel: '1 +'}}"), "s.yaml:4:26: not valid CEL"),
		Entry(nil, steps("{assert: {cel: '1 + 1'}}"), "must be true or false, but its type is int"),
		Entry(nil, steps("{assert: {cel: self.spec.paused}}"), `self needs "each"`),
		Entry(nil, steps(`{assert: {cel: "cluster.list('Widget') == []"}}`), "a custom kind needs its CRD"),
		Entry(nil, steps("settle")+"---\n"+steps("settle"), `two scenarios named "s"`),
		Entry(nil, "apiVersion: v1\nkind: ConfigMap\n", "holds no scenario"),
	)

	DescribeTable("is liberal", func(text string) {
		plans, err := load(text)
		Expect(err).NotTo(HaveOccurred())
		Expect(plans).To(ConsistOf(HaveField("Steps", HaveLen(2))))
	},
		Entry("about empty values", scenario("operators:", "steps:", "- settle:", "- settle")),
		Entry("about a single value for a list", scenario("operators: webapp", "faults: crash", "steps: [settle, settle]")),
		Entry("about anchors", "x-rest: &rest [settle, {advance: 1m}]\nx-base: &base {runs: 1}\n"+scenario("<<: *base", "runs: 2", "steps: [*rest]")),
		Entry("about JSON", `{"$schema": "s.json", "apiVersion": "reconsim/v1", "kind": "Scenario", "spec": {"steps": ["settle", "settle"]}}`),
		Entry("about a List", `{kind: List, items: [{apiVersion: reconsim/v1, kind: Scenario, spec: {steps: [settle, settle]}}]}`),
		Entry("about Windows", "\uFEFF"+strings.ReplaceAll(steps(`settle, {apply: {file: '$EXAMPLES\manifests\*.yaml'}}`), "\n", "\r\n")),
	)

	It("finds the scenarios of a folder among its other files, and names them apart", func() {
		dir := folder("a/s.yml", steps("settle"), "b/s.yaml", steps("settle"), "app.yaml", "kind: {{ template", "kustomization.yaml", "")
		plans, err := plan.Load(registered(), dir, filepath.Join(dir, "a"))
		Expect(err).NotTo(HaveOccurred())
		Expect(plans).To(HaveExactElements(HaveField("Name", HaveSuffix("a/s.yml)")), HaveField("Name", HaveSuffix("b/s.yaml)"))))
	})

	It("does not skip a broken scenario in a folder", func() {
		dir := folder("good.yaml", steps("settle"), "broken.yaml", header+"spec: [")
		Expect(plan.Load(registered(), dir)).Error().To(MatchError(ContainSubstring("broken.yaml")))
	})
})
