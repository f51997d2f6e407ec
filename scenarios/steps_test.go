package scenarios_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// configMap returns the argument of a verb.
func configMap(name, rest string) string {
	return fmt.Sprintf("{resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, %s}}", name, rest)
}

const exportedObjects = `
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Service
  metadata:
    {name: web, namespace: default, uid: old-1, resourceVersion: "7", creationTimestamp: "2026-01-01T00:00:00Z",
     ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: old-2}, {apiVersion: v1, kind: Secret, name: left-behind, uid: old-3}]}
  spec: {clusterIP: 172.20.0.9, clusterIPs: [172.20.0.9], ports: [{port: 80}]}
  status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: owner, namespace: default, uid: old-2, resourceVersion: "6"}}
`

var _ = Describe("steps", func() {
	It("shows a diff and the step's place for a failed assert", func() {
		report := explore(scenario("steps:", "- apply: "+configMap("a", "data: {tier: free}"), "- assert: "+configMap("a", "data: {tier: paid}")))
		expectFinding(report, "converged", "s.yaml:6")
		Expect(report.Findings[0].Diff).To(And(MatchRegexp(`(?m)^-.*paid`), MatchRegexp(`(?m)^\+.*free`)))
	})

	It("fails an error step whose object is there", func() {
		expectFinding(explore(scenario("steps:", "- apply: "+configMap("a", ""), "- error: "+configMap("a", ""))), "converged")
	})

	It("merges a patch, where null removes", func() {
		expectPass(explore(scenario("steps:",
			"- apply: "+configMap("a", "data: {keep: '1', drop: '2'}"),
			"- patch: "+configMap("a", "data: {drop: null, add: '3'}"),
			`- assert: {cel: "cluster.get('configmaps', 'default', 'a').data == {'keep': '1', 'add': '3'}"}`,
		)))
	})

	It("matches a manifest with what the server made of it", func() {
		const manifests = `[{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: open}},
{apiVersion: v1, kind: Pod, metadata: {name: p, creationTimestamp: null}, status: {},
 spec: {containers: [{name: c, image: i, resources: {limits: {cpu: 0.5, memory: 1024Mi}}}]}}]`
		text := scenario("steps: [{apply: {file: m.yaml}}, {assert: {file: m.yaml}}, {error: {file: other.yaml}}]")
		expectPass(explore(text, "m.yaml", manifests, "other.yaml", strings.NewReplacer("open", "shut", "0.5", "2").Replace(manifests)))
	})

	It("patches a status", func() {
		const widget = "resource: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, status: {phase: Done}}"
		expectPass(explore(scenario("crds: [$CRDS]", "steps:",
			"- apply: {"+widget+"}", "- error: {"+widget+"}", "- patch: {subresource: status, "+widget+"}", "- assert: {"+widget+"}",
		)))
	})

	DescribeTable("reads exported objects like clean ones, and maps their owners", func(policy, verb string) {
		report := explore(scenario("operators: []", "steps:",
			"- apply: {file: exported.yaml}",
			"- assert: {file: exported.yaml}",
			"- delete: {deletionPropagationPolicy: "+policy+", resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: owner}}}",
			"- "+verb+": {resource: {apiVersion: v1, kind: Service, metadata: {name: web}}}",
		), "exported.yaml", exportedObjects)
		expectPass(report)
		Expect(report.Notes).To(ContainElement(ContainSubstring("without its owner Secret left-behind")))
	},
		Entry(nil, "Foreground", "error"),
		Entry(nil, "Orphan", "assert"),
	)

	It("places a fault by hand", func() {
		report := explore(scenario("operators: [webapp]", "crds: [$CRDS]", "faults: none", "steps:",
			"- fault: {type: crash, operator: webapp, on: {verb: create, kind: deployments}}",
			"- apply: {file: $EXAMPLES/manifests/webapp.yaml}",
		))
		expectPass(report)
		Expect(report.Explored.Faults).To(ContainElement(And(HaveField("Name", "crash"), HaveField("Fired", BeEquivalentTo(report.Runs)))))
	})

	It("holds operators to their RBAC files, unless told to ignore that", func() {
		const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}, rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch]}]}"
		spec := []string{"operators: [webapp]", "crds: [$CRDS]", "rbac: [role.yaml]", "steps: [{apply: {file: $EXAMPLES/manifests/webapp.yaml}}]"}
		Expect(explore(scenario(spec...), "role.yaml", role).Findings).To(ContainElement(HaveField("Check", "forbidden")))
		Expect(explore(scenario(append(spec, "ignore: [{check: forbidden}]")...), "role.yaml", role).Findings).NotTo(ContainElement(HaveField("Check", "forbidden")))
	})

	It("calls the webhooks that its operators serve", func() {
		const webhooks = `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: stamp}, webhooks: [{
			name: stamp.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: s, namespace: system, path: /stamp}},
			rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}]}`
		expectPass(explore(scenario("operators: [stamp]", "webhooks: [webhooks.yaml]", "steps:",
			"- apply: "+configMap("a", ""), "- assert: "+configMap("a", "data: {stamped: 'yes'}"),
		), "webhooks.yaml", webhooks))
	})

	It("runs a built-in controller that is off by default only if it is enabled", func() {
		const role = "{resource: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, "
		const rules = "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}}"
		spec := []string{
			"steps:", "- apply: " + role + "metadata: {name: part, labels: {in: sum}}, " + rules,
			"- apply: " + role + "metadata: {name: sum}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {in: sum}}]}}}",
			"- assert: " + role + "metadata: {name: sum}, " + rules,
		}
		expectFinding(explore(scenario(spec...)), "converged")
		expectPass(explore(scenario(append(spec, "enableBuiltins: [clusterrole-aggregation]")...)))
	})

	It("restarts an operator, and upgrades it to the code of another", func() {
		const ready = "- assert: {resource: {apiVersion: apps/v1, kind: Deployment, status: {readyReplicas: 2}}}"
		spec := []string{"operators: [stamp]", "crds: [$CRDS]", "faults: none", "enableChecks: [restart]", "steps:",
			"- apply: {file: $EXAMPLES/manifests/webapp.yaml}", "- restart", "- restart: stamp", "- restart: {operator: stamp}"}
		Expect(validateBySchema(scenario(spec...))).To(Succeed())
		expectFinding(explore(scenario(append(spec, ready)...)), "converged")
		expectPass(explore(scenario(append(spec, "- upgrade: {to: webapp}", ready)...)))
		Expect(load(scenario(spec...))).To(ConsistOf(HaveField("Config.EnableChecks", ConsistOf("restart"))))
	})

	It("fails a scenario whose expected finding does not come", func() {
		expectFinding(explore(scenario("expect: invariant", "steps: [settle]")), "invariant", "expects this check to fail")
	})

	It("takes a question for an expected failure, and prints a rule that the file can hold", func() {
		spec := []string{"operators: [replicas]", "crds: [$CRDS]", "faults: none", "enableChecks: [unrepaired]", "steps:",
			"- apply: {file: $EXAMPLES/manifests/workerpool.yaml}", "- settle", "- fault: {type: tamper, verb: patch, kind: Pod}"}
		asked := explore(scenario(append(spec, "expect: unrepaired")...))
		expectPass(asked)
		Expect(asked.Questions).To(ContainElement(HaveField("Accept", HavePrefix(`ignore: [{check: "unrepaired", kind: "Pod", field: `))))
		Expect(explore(scenario(append(spec, "ignore: [{check: idle-fault}, {check: no-op-write}]")...)).Warnings).To(BeEmpty())
	})

	It("notes a step that does nothing without an optional controller", func() {
		const drain = "- apply: {resource: {apiVersion: v1, kind: Node, metadata: {name: node-1, annotations: {reconsim.test/drain: 'true'}}}}"
		Expect(explore(scenario("operators: []", "steps:", drain)).Notes).To(ConsistOf(ContainSubstring(`does nothing unless you enable the built-in controller "drain"`)))
		Expect(explore(scenario("operators: []", "enableBuiltins: [drain]", "steps:", drain)).Notes).To(BeEmpty())
	})
})

var _ = Describe("CEL", func() {
	DescribeTable("says why an assert fails", func(assert, want string) {
		expectFinding(explore(scenario("steps:", "- apply: "+configMap("a", "data: {k: v}"), "- assert: "+assert)), "converged", want)
	},
		Entry(nil, `{each: {kind: ConfigMap, name: a}, cel: "self.data.size() > 2"}`, "ConfigMap default/a: self.data.size() > 2 is false (wanted 1 > 2)"),
		Entry(nil, `{cel: "cluster.get('ConfigMap', 'default', 'a') == null", message: still there}`, "still there"),
		Entry(nil, `{each: {kind: ConfigMap, labels: {no: such}}, cel: "true"}`, "no ConfigMap matches"),
		Entry(nil, `{each: {kind: ConfigMap, name: a}, cel: "self.immutable"}`, "no such key: immutable (guard a field"),
	)

	It("holds an invariant against every write, not only at rest", func() {
		expectFinding(explore(scenario(
			`invariants: [{name: never-a, cel: "cluster.get('ConfigMap', 'default', 'a') == null"}]`,
			"steps:", "- apply: "+configMap("a", ""), "- delete: "+configMap("a", ""),
		)), "invariant", "never-a")
	})
})

var _ = Describe("recordings", func() {
	const web = `cluster.get('Deployment', 'shop', 'web')`
	webIsBack := []string{
		web + ".status.readyReplicas == 3", web + ".spec.template.spec.containers[0].image == 'nginx:1.29'",
		"cluster.list('Deployment').size() == 1", "cluster.list('ReplicaSet').size() == 1",
	}

	DescribeTable("end as their README says", func(file string, facts []string) {
		spec := []string{"operators: []", "steps:", "- replay: {file: $EXAMPLES/recordings/" + file + "}"}
		for _, fact := range facts {
			spec = append(spec, `- assert: {cel: "`+fact+`"}`)
		}
		report := explore(scenario(spec...))
		expectPass(report)
		Expect(report.Notes).To(ConsistOf(MatchRegexp(file + `: replayed \d+ of \d+ records, and skipped`)))
	},
		Entry(nil, "deployments.watch.json", webIsBack),
		Entry(nil, "configmaps.watch.jsonl", []string{
			"cluster.get('ConfigMap', 'edge', 'settings').data == {'tier': 'paid'}", "cluster.get('ConfigMap', 'edge', 'flags') == null",
		}),
		Entry(nil, "audit.jsonl", append([]string{
			"cluster.get('Service', 'shop', 'web') != null", "cluster.get('ConfigMap', 'shop', 'flags') == null",
			"cluster.get('ConfigMap', 'shop', 'settings').data == {'tier': 'paid', 'greeting': 'grüß dich'}",
			"cluster.get('StatefulSet', 'batch', 'db').status.readyReplicas == 2",
		}, webIsBack...)),
	)

	It("keep their spacing in virtual time, and map the UIDs of owners", func() {
		const watch = `
{"type": "ADDED", "object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "n", "uid": "1", "creationTimestamp": "2026-01-01T10:00:00Z"}}}
{"type": "ADDED", "object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b", "namespace": "n", "uid": "2", "creationTimestamp": "2026-01-01T13:00:00Z"}}}
{"type": "MODIFIED", "object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b", "namespace": "n", "uid": "2", "ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": "1"}]}}}`
		const a, b = "cluster.get('ConfigMap', 'n', 'a').metadata", "cluster.get('ConfigMap', 'n', 'b').metadata"
		expectPass(explore(scenario("steps:", "- replay: {file: w.jsonl}",
			`- assert: {cel: "(timestamp(`+b+`.creationTimestamp) - timestamp(`+a+`.creationTimestamp)).getHours() == 3"}`,
			`- assert: {cel: "`+b+`.ownerReferences[0].uid == `+a+`.uid"}`,
		), "w.jsonl", watch))
	})
})

var _ = Describe("A scenario with Pods", func() {
	const web = "- apply: {file: $EXAMPLES/manifests/webapp.yaml}"
	webapp := func(spec ...string) string {
		return scenario(append([]string{"operators: [webapp]", "crds: [$CRDS]"}, spec...)...)
	}

	It("does not fail for the sidecar of a webhook that it places", func() {
		expectPass(explore(webapp("faults: none", "steps:", "- fault: {type: platform-webhook}", web)))
	})

	It("loses the same one of two alike when a run is made again", func() {
		dir := folder("s.yaml", webapp("faults: [pod-failure]", "steps:", web))
		Expect(run(dir, `"$RUN" s.yaml --jobs 1 --seed 1 --runs 20 --self-check`, 0)).To(MatchRegexp(`pod-failure \d`))
	})

	It("is told that it has given only a part of a list", func() {
		expectFinding(explore(webapp("steps:", web,
			"- assert: {resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}, status: {conditions: [{type: Available}]}}}",
		)), "converged", "it has 2 items, and a list must be given whole")
	})
})

var _ = Describe("An object that repeats a Secret's value", func() {
	It("is only named in a replay file, which still runs", func() {
		dir := folder("s.yaml", scenario("operators: []", "steps:",
			"- apply: {resource: {apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: b3Blbi1zZXNhbWU=}}}",
			"- apply: "+configMap("a", "data: {url: 'pg://u:open-sesame@db'}"),
			`- assert: {cel: "cluster.get('ConfigMap', 'default', 'a') == null"}`))
		run(dir, `"$RUN" s.yaml --jobs 1 --runs 1 --report out`, 1)
		run(dir, `grep -r open-sesame out`, 1)
		run(dir, `"$RUN" out/replays/*`, 1)
	})
})

var _ = Describe("The schema that steps are held to", func() {
	const shop = "apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}"

	It("gives way to a patch of its definition", func() {
		expectPass(explore(scenario("operators: []", "crds: [$CRDS]", "steps:",
			"- patch: {resource: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: webapps.example.com}, spec: {versions: "+
				"[{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}}",
			"- apply: {resource: {"+shop+", spec: {tier: gold}}}", "- assert: {resource: {"+shop+", spec: {tier: gold}}}")))
	})

	It("lets a Pod's status take an annotation", func() {
		const pod = "apiVersion: v1, kind: Pod, metadata: {name: p"
		expectPass(explore(scenario("operators: []", "steps:", "- apply: {resource: {"+pod+"}, spec: {containers: [{name: c, image: c}]}}}",
			"- patch: {resource: {"+pod+", annotations: {a: b}}}, subresource: status}", "- assert: {resource: {"+pod+", annotations: {a: b}}}}")))
	})

	It("drops what a recorded edit has beyond it, and says so", func() {
		report := explore(scenario("operators: []", "crds: [$CRDS]", "steps:", "- replay: {file: w.yaml}", "- assert: {resource: {"+shop+", spec: {replicas: 3}}}"), "w.yaml",
			"type: ADDED\nobject: {"+shop+", spec: {replicas: 2}}\n---\ntype: MODIFIED\nobject: {"+shop+", spec: {replicas: 3, tier: gold}}\n")
		expectPass(report)
		Expect(report.Notes).To(ContainElement(HaveSuffix("the schema lacks them: spec.tier of WebApp")))
	})
})
