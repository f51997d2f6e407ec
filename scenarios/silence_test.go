package scenarios_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/scenarios/internal/plan"
)

// deployment returns the argument of a verb.
func deployment(metadata, rest string) string {
	return "{resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, " + metadata + "}, " + rest + "}}"
}

var applyWeb = "{apply: " + deployment("", "spec: {replicas: 2, selector: {matchLabels: {app: web}},"+
	" template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: 'nginx:1'}]}}}") + "}"

func assertCEL(text string) string { return `{assert: {cel: "` + text + `"}}` }

var _ = Describe("what a user wrote", func() {
	DescribeTable("is refused if it can never match or take effect", func(step, want string) {
		Expect(load(scenario("crds: [$CRDS]", "steps: ["+step+"]"))).Error().To(MatchError(MatchRegexp(`s\.yaml:5\b.*` + want)))
	},
		Entry(nil, "{error: "+deployment("", "status: {readyReplica: 2}")+"}", `status: unknown field "readyReplica"; did you mean "readyReplicas"`),
		Entry(nil, "{assert: "+deployment("uid: u", "status: {unavailableReplica: 0}")+"}", `did you mean "unavailableReplicas"`),
		Entry(nil, "{error: "+configMap("a", "data: {a: 1}")+"}", "data.a: it must be text, not a whole number; quote it$"),
		Entry(nil, "{patch: {resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: a}, spec: {replica: 1}}}}", `did you mean "replicas"`),
		Entry(nil, "{patch: "+deployment("", "status: {replicas: 1}")+"}", "subresource: status"),
		Entry(nil, "{apply: {resource: {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pin: 7351}}}}", "Secret s: stringData.pin: it must be text, not a whole number; quote it$"),
		Entry(nil, `{assert: {each: {kind: WebApp}, cel: "!has(self.spec.replica)"}}`, `WebApp.spec: unknown field "replica"`),
		Entry(nil, assertCEL("cluster.get('Deployment', 'default', 'web').?status.?unavailable.orValue(0) == 0"), `unknown field "unavailable"`),
		Entry(nil, assertCEL("cluster.list('Pod').all(p, p.status.phase != 'Faild')"), `Pod.status.phase: unknown value "Faild"; did you mean "Failed"`),
		Entry(nil, assertCEL("cluster.list('Pod').filter(p, true).map(p, p.spec).all(s, !has(s.nodename))"), `did you mean "nodeName"`),
		Entry(nil, assertCEL("cluster.list('Pod').all(p, !('nodename' in p.spec))"), `did you mean "nodeName"`),
		Entry(nil, assertCEL("cluster.list('Pod').all(p, !(p.status.phase in ['Pending', 'Faild']))"), `did you mean "Failed"`),
		Entry(nil, assertCEL("cluster.list('Pod').all(p, p.?status.?phase.orValue('none') != 'Faild')"), `did you mean "Failed"`),
		Entry(nil, assertCEL("cel.bind(all, cluster.list('Pod'), !all.exists(p, p.status.conditions.exists(c, c.status == false)))"), "it must be text"),
	)

	DescribeTable("gets a note if a part of it has no effect", func(step, want string) {
		report := explore(scenario("operators: []", "steps: ["+applyWeb+", "+step+"]"))
		expectPass(report)
		Expect(report.Notes).To(ConsistOf(ContainSubstring(want)))
	},
		Entry(nil, "{assert: "+deployment("", "status: {replicas: 9}, status: {replicas: 2}")+"}", "this key is given again"),
		Entry(nil, "{patch: "+deployment("", "spec: {replicas: 1}, status: {replicas: 9}")+"}", "the cluster ignores the status"),
		Entry(nil, "{patch: "+deployment("", "")+"}", "the patch only names its object"),
	)

	It("gets a note for an ignore rule whose field does not exist", func() {
		report := explore(scenario("operators: []", "ignore: [{kind: Pod, field: status.conditons}, {kind: Pod, field: status.conditions}]", "steps: [settle]"))
		Expect(report.Notes).To(ConsistOf(MatchRegexp(`ignores Pod status.conditons .* did you mean "conditions"`)))
	})

	It("gets a warning for an invariant that had nothing to hold of, and a finding from a later write", func() {
		invariants := func(cel string) string {
			return `invariants: [{each: {kind: Deployment, name: wbe}, cel: "false"}, {each: {kind: Deployment}, cel: "` + cel + `"}]`
		}
		report := explore(scenario(invariants("true"), "steps: ["+applyWeb+"]"))
		Expect(report.Warnings).To(ConsistOf(HaveField("Message", ContainSubstring("s.yaml:4:30: each picked no Deployment in any run"))))
		expectFinding(explore(scenario(invariants("cluster.list('Pod', self.metadata.namespace).size() < 2"), "steps: ["+applyWeb+"]")), "invariant", "wanted 2 < 2")
	})

	It("gets a warning for an expression about a namespace that is never there", func() {
		report := explore(steps(assertCEL("cluster.list('Pod', 'shpo').all(p, false) && cluster.get('Pod', 'default', 'a') == null")))
		Expect(report.Warnings).To(ConsistOf(HaveField("Message", ContainSubstring(`reads the namespace "shpo", which was not there`))))
	})

	It("keeps the status of an exported object that is an expectation", func() {
		exported := func(status string) string {
			return steps(applyWeb + ", {assert: " + deployment("resourceVersion: '812'", "status: {observedGeneration: 7, "+status+"}") + "}")
		}
		expectPass(explore(exported("readyReplicas: 2")))
		expectFinding(explore(exported("readyReplicas: 99")), "converged", "status.readyReplicas is 2, not 99")
	})

	DescribeTable("is not skipped in a folder", func(text, want string) {
		dir := folder("good.yaml", steps("settle"), "forgot.yaml", text,
			"build.yaml", "steps: [{name: docker, args: [apply]}]", "task.yaml", "{apiVersion: tekton.dev/v1, kind: Task, spec: {steps: [{delete: {}}]}}")
		Expect(plan.Load(registered(), dir)).Error().To(MatchError(MatchRegexp(`forgot\.yaml.*` + want)))
	},
		Entry("with no header", strings.TrimPrefix(steps("settle"), header), "the scenario has no header"),
		Entry("with no header and a slip", "spec:\n  steps: [settle", "not valid YAML"),
		Entry("with a wrong header", strings.Replace(steps("settle"), header, "apiVersion: v1\nkind: Test\n", 1), `apiVersion is "v1"`),
		Entry("after a stray separator", steps("settle")+"---\n- assert: {cel: 'false'}\n", "outside every scenario"),
		Entry("in an unknown encoding", strings.Join(strings.Split(steps("settle"), ""), "\x00"), "save the file as UTF-8"),
	)

	It("has a digest that follows its files, and not their layout or folder", func() {
		digest := func(text, data string) string {
			dir := folder("s.yaml", text, "m.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: "+data+"}}")
			plans, err := plan.Load(registered(), filepath.Join(dir, "s.yaml"))
			Expect(err).NotTo(HaveOccurred())
			sum, err := plans[0].Digest()
			Expect(err).NotTo(HaveOccurred())
			return sum
		}
		text := steps("{apply: {file: m.yaml}}")
		first := digest(text, "b")
		Expect(digest("# saved on Windows\r\n"+strings.ReplaceAll(text, "\n", "\r\n"), "'b'")).To(Equal(first))
		Expect([]string{digest(text, "c"), digest(text+"  quiet: 1m\n", "b")}).NotTo(ContainElement(first))
	})

	It("leaves no earlier pass in the report folder when it is bad", func() {
		dir := folder("good.yaml", steps("settle"), "bad.yaml", steps("setle"))
		run(dir, `"$RUN" good.yaml --runs 2 --jobs 1 --shard 1/2 --report out`, 0)
		Expect(readReport(filepath.Join(dir, "out")).Scenarios[0].Shard.Source).NotTo(BeEmpty())
		run(dir, `"$RUN" bad.yaml --report out`, 2)
		Expect(filepath.Glob(filepath.Join(dir, "out", "*"))).To(BeEmpty())
	})

	It("may use all of Kubernetes' CEL, and what scenario files always could", func() {
		expectPass(explore(steps(strings.Join([]string{
			assertCEL("[1, 1].distinct() == [1] && semver('1.2.3').major() == 1 && cidr('10.0.0.0/8').containsIP('10.1.1.1')"),
			assertCEL("cluster.list('Pod').all(p, p.?status.?phase.orValue('none') != 'none' && 'a' in p.metadata.labels && 'a' in p.metadata.finalizers)"),
			assertCEL("cluster.list('Pod').map(p, p.spec.containers).all(cs, cs[0].name != '') && !('a' in cluster.list('Pod').map(p, p.metadata.name))"),
			assertCEL("[1, 'a'].all(x, x != null) && {'a': 1, 'b': 'c'}.size() == 2 && cel.bind(s, 'ab', s.reverse() == 'ba')"),
		}, ", "))))
	})
})
