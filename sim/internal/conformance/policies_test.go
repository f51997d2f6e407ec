//go:build conformance

package conformance

import (
	"net/http"
	"testing"
)

// sized is a Pod whose one container has the resources.
func (p *pair) sized(name, resources string) request {
	return post(p.collection(), p.manifest(name, parse(`spec: {containers: [{name: app, image: app, resources: `+resources+`}]}`)))
}

// warnsAlike compares all the warnings of two answers, where compare keeps to those about fields.
func (p *pair) warnsAlike(r request) {
	real, simulated := must(p.real.serve(must(r.on(p.real)))), must(p.simulated.serve(must(r.on(p.simulated))))
	if p.same(real.header["Warning"], simulated.header["Warning"]); len(real.header["Warning"]) == 0 {
		p.t.Fatalf("neither server warns of %s", r)
	}
}

func TestLimitRangesOnPodsAndClaims(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	in := "/api/v1/namespaces/" + p.id
	p.expect(http.StatusCreated, post(in+"/limitranges", parse(`{metadata: {name: limits}, spec: {limits: [
		{type: Container, maxLimitRequestRatio: {cpu: "2"}}, {type: Pod, max: {memory: 1Gi}},
		{type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 2Gi}}]}}`)))
	p.await("ratio", p.sized("a", `{}`).with("dryRun=All"))
	for _, resources := range []string{`{}`, `{limits: {cpu: "1"}}`, `{limits: {cpu: "1", memory: 2Gi}}`, `{limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 300m}}`} {
		p.expect(http.StatusForbidden, p.sized("a", resources))
	}
	p.expect(http.StatusCreated, p.sized("a", `{limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 500m}}`))
	p.expect(http.StatusForbidden, patch(p.target("a")+"/resize", strategicPatch, parse(`spec: {containers: [{name: app, resources: {limits: {cpu: "2"}}}]}`)))
	for size, code := range map[string]int{"1Mi": http.StatusForbidden, "2Gi": http.StatusCreated, "3Gi": http.StatusForbidden} {
		claim := parse(`{metadata: {name: a}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: ` + size + `}}}}`)
		p.expect(code, post(in+"/persistentvolumeclaims", claim).with("dryRun=All"))
	}
}

func TestResourceQuota(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	in := "/api/v1/namespaces/" + p.id
	limit := func(name, spec, hard, used string) {
		p.prepare(in+"/resourcequotas", parse(`{metadata: {name: `+name+`}, spec: {`+spec+` hard: `+hard+`}}`))
		p.expect(http.StatusOK, patch(in+"/resourcequotas/"+name+"/status", mergePatch, parse(`status: {hard: `+hard+`, used: `+used+`}`)))
	}
	limit("timed", `scopes: [Terminating],`, `{pods: "0"}`, `{pods: "0"}`)
	limit("all", ``, `{requests.cpu: "1", limits.memory: 1Gi, configmaps: "1", services.nodeports: "1", fast.storageclass.storage.k8s.io/requests.storage: 1Gi, count/secrets: "1"}`,
		`{requests.cpu: "0", limits.memory: "0", configmaps: "0", services.nodeports: "0", fast.storageclass.storage.k8s.io/requests.storage: "0"}`)
	p.await("must specify", p.sized("a", `{}`).with("dryRun=All"))
	p.expect(http.StatusForbidden, p.sized("a", `{}`))
	p.expect(http.StatusCreated, p.sized("a", `{limits: {cpu: 600m, memory: 1Mi}}`))
	p.expect(http.StatusForbidden, p.sized("b", `{limits: {cpu: 600m, memory: 1Mi}}`))
	p.expect(http.StatusForbidden, patch(p.target("a"), mergePatch, parse(`spec: {activeDeadlineSeconds: 5}`)))
	p.expect(http.StatusCreated, post(in+"/configmaps", parse(`metadata: {name: a}`)))
	p.expect(http.StatusForbidden, post(in+"/configmaps", parse(`metadata: {name: b}`)))
	p.expect(http.StatusForbidden, post(in+"/secrets", parse(`metadata: {name: uncounted}`)))
	p.expect(http.StatusForbidden, post(in+"/services", parse(`{metadata: {name: a}, spec: {type: NodePort, ports: [{name: a, port: 1}, {name: b, port: 2}]}}`)))
	p.expect(http.StatusForbidden, post(in+"/persistentvolumeclaims",
		parse(`{metadata: {name: a}, spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}`)))
	p.same(must(p.real.ask(get(in + "/resourcequotas/all"))).Body["status"], must(p.simulated.ask(get(in + "/resourcequotas/all"))).Body["status"])
}

func TestPodSecurity(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	label := func(labels string) request {
		return patch("/api/v1/namespaces/"+p.id, mergePatch, parse(`metadata: {labels: {`+labels+`}}`))
	}
	onHost := func(name string) request {
		return post(p.collection(), p.manifest(name, parse(`spec: {hostPID: true}`)))
	}
	p.expect(http.StatusCreated, onHost("a"))
	p.expect(http.StatusUnprocessableEntity, label(`pod-security.kubernetes.io/enforce: strict`))
	p.warnsAlike(label(`pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/warn: restricted`))
	p.await("violates", onHost("b").with("dryRun=All"))
	p.expect(http.StatusForbidden, onHost("b"))
	p.warnsAlike(post(p.collection(), p.manifest("b")))
	p.warnsAlike(post("/apis/apps/v1/namespaces/"+p.id+"/deployments", merged(subjectNamed("deployment").Base, parse(`metadata: {name: web}`))))
}

func TestRuntimeClass(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	boxed := func(spec string) request {
		return post(p.collection(), p.manifest("a", parse(`spec: {runtimeClassName: `+p.id+`, `+spec+`}`)))
	}
	p.expect(http.StatusForbidden, boxed(``))
	p.borrow("/apis/node.k8s.io/v1/runtimeclasses", parse(`{metadata: {name: `+p.id+`}, handler: box, overhead: {podFixed: {cpu: 10m}},
		scheduling: {nodeSelector: {box: "yes"}, tolerations: [{key: box, operator: Exists}]}}`))
	p.expect(http.StatusForbidden, boxed(`nodeSelector: {box: "no"}`))
	p.expect(http.StatusForbidden, boxed(`overhead: {cpu: 20m}`))
	p.expect(http.StatusCreated, boxed(``))
}

func TestValidatingAdmissionPolicy(t *testing.T) {
	const group = "/apis/admissionregistration.k8s.io/v1/"
	p := newPair(t, subjectNamed("deployment"))
	p.borrow(group+"validatingadmissionpolicies", parse(`{metadata: {name: `+p.id+`}, spec: {
		paramKind: {apiVersion: v1, kind: ConfigMap},
		matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: ["*"], resources: [deployments]}]},
		matchConditions: [{name: not-exempt, expression: "!request.name.startsWith('exempt')"}],
		variables: [{name: most, expression: "int(params.data.most)"}],
		validations: [
			{expression: "object == null || object.spec.replicas <= variables.most", messageExpression: "'at most ' + params.data.most + ' in ' + namespaceObject.metadata.name"},
			{expression: "request.operation != 'DELETE'", reason: Forbidden},
			{expression: "request.name != 'broken' || object.spec.missing"}]}}`))
	bind := func(action, tier string) {
		p.borrow(group+"validatingadmissionpolicybindings", parse(`{metadata: {name: `+p.id+tier+`}, spec: {policyName: `+p.id+`, validationActions: [`+action+`],
			paramRef: {name: limits, parameterNotFoundAction: Deny}, matchResources: {objectSelector: {matchLabels: {pair: `+p.id+`, tier: `+tier+`}}}}}`))
	}
	create := func(name, tier, replicas string) request {
		return post(p.collection(), p.manifest(name, parse(`{metadata: {labels: {tier: `+tier+`}}, spec: {replicas: `+replicas+`}}`)))
	}
	bind("Warn", "web")
	bind("Deny", "db")
	p.await("no params found", create("a", "db", "1").with("dryRun=All"))
	p.expect(http.StatusUnprocessableEntity, create("a", "db", "1"))
	p.prepare("/api/v1/namespaces/"+p.id+"/configmaps", parse(`{metadata: {name: limits}, data: {most: "2"}}`))
	p.await("at most", create("a", "db", "3").with("dryRun=All"))
	p.expect(http.StatusUnprocessableEntity, create("a", "db", "3"))
	p.expect(http.StatusUnprocessableEntity, create("broken", "db", "1"))
	p.expect(http.StatusCreated, create("exempt", "db", "3"))
	p.expect(http.StatusCreated, create("unbound", "other", "3"))
	p.expect(http.StatusCreated, create("a", "db", "2"))
	p.expect(http.StatusForbidden, remove(p.target("a")))
	p.warnsAlike(create("b", "web", "3"))
}

func TestAPIService(t *testing.T) {
	const all, group = "/apis/apiregistration.k8s.io/v1/apiservices", "/apis/stats.example.com"
	p := newPair(t, subjectNamed("service"))
	service := parse(`{metadata: {name: v1.stats.example.com}, spec: {group: stats.example.com, version: v1, groupPriorityMinimum: 10, versionPriority: 10,
		service: {namespace: ` + p.id + `, name: stats}}}`)
	p.expect(http.StatusUnprocessableEntity, post(all, merged(service, parse(`metadata: {name: other}`))))
	p.borrow(all, service)
	unavailable := func(reason string) {
		one := get(all + "/v1.stats.example.com")
		p.await(reason, one)
		p.same(must(p.real.ask(one)).Body["status"], must(p.simulated.ask(one)).Body["status"])
	}
	unavailable("ServiceNotFound")
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("stats", parse(`spec: {ports: [{port: 80}]}`))))
	unavailable("ServicePortError")
	p.expect(http.StatusOK, patch(p.target("stats"), mergePatch, parse(`spec: {ports: [{port: 443}]}`)))
	unavailable("EndpointsNotFound")
	p.expect(http.StatusOK, get(group))
	aggregated := request{method: http.MethodGet, path: "/apis", accept: "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}
	for _, s := range []*side{p.real, p.simulated} {
		p.same(http.StatusServiceUnavailable, must(s.serve(must(get(group+"/v1").on(s)))).code)
	}
	p.await(`"versions":[{"version":"v1","freshness":"Stale"}]`, aggregated)
}
