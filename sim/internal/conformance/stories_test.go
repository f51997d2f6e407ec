//go:build conformance

package conformance

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// These tests cover what involves several kinds at once, which the generated sequences do not.

func parse(text string) object {
	return must(decode(must(yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "\t", " "))))))
}

func remove(target string) request { return request{method: http.MethodDelete, path: target} }

func (r request) with(query string) request {
	r.query = must(url.ParseQuery(query))
	return r
}

// expect is compare for a request whose outcome the story depends on.
func (p *pair) expect(code int, r request) answer {
	got := p.compare(r)
	if got.Code != code {
		p.t.Fatalf("both servers answered %d, not %d, to %s: %v", got.Code, code, r, got.Body["message"])
	}
	return got
}

// await repeats a harmless request until the real server's answer holds a text. Its admission
// plugins read from caches, which take a moment to see a write.
func (p *pair) await(text string, r request) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got, err := p.real.serve(must(r.on(p.real))); err == nil && bytes.Contains(got.body, []byte(text)) {
			return
		}
	}
	p.t.Fatalf("the real server never answered %s with %q", r, text)
}

// borrow creates a cluster-scoped object for the length of the test.
func (p *pair) borrow(collection string, body object) {
	p.prepare(collection, body)
	p.written[collection+"/"+at[string](body, "metadata", "name")] = true
}

func TestNamespaceLifecycle(t *testing.T) {
	p := newPair(t, subjectNamed("configmap"))
	p.expect(http.StatusNotFound, post("/api/v1/namespaces/missing/configmaps", p.manifest("a")))
	p.expect(http.StatusOK, get("/api/v1/namespaces/missing/configmaps"))
	p.expect(http.StatusForbidden, remove("/api/v1/namespaces/default"))
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
	p.expect(http.StatusOK, remove("/api/v1/namespaces/"+p.id))
	p.await("being terminated", post(p.collection(), p.manifest("b")).with("dryRun=All"))
	p.expect(http.StatusForbidden, post(p.collection(), p.manifest("b")))
	p.compare(patch(p.target("b"), applyPatch, p.manifest("b")).with("fieldManager=alice"))
	p.expect(http.StatusOK, patch(p.target("a"), mergePatch, parse(`data: {a: "2"}`)))
	p.expect(http.StatusOK, remove(p.target("a")))
}

func TestClaimAdmission(t *testing.T) {
	p := newPair(t, subjectNamed("persistentvolumeclaim"))
	p.borrow("/apis/storage.k8s.io/v1/storageclasses", parse(`{provisioner: example.com/disk, allowVolumeExpansion: true,
		metadata: {name: growing, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`))
	p.await("growing", post(p.collection(), p.manifest("a")).with("dryRun=All"))
	for name, code := range map[string]int{"growing": http.StatusOK, "fixed": http.StatusForbidden} {
		p.expect(http.StatusCreated, post(p.collection(), p.manifest(name, nested(object{"storageClassName": name}, "spec"))))
		p.expect(http.StatusOK, patch(p.target(name)+"/status", mergePatch, parse(`status: {phase: Bound, capacity: {storage: 2Gi}}`)))
		p.expect(code, patch(p.target(name), mergePatch, parse(`spec: {resources: {requests: {storage: 3Gi}}}`)))
	}
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
}

func TestPodAdmission(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	p.borrow("/apis/scheduling.k8s.io/v1/priorityclasses", parse(`{metadata: {name: urgent}, value: 1000, preemptionPolicy: Never}`))
	urgent := post(p.collection(), p.manifest("a", parse(`spec: {priorityClassName: urgent}`)))
	p.await("1000", urgent.with("dryRun=All"))
	p.expect(http.StatusCreated, urgent)

	asRobot := post(p.collection(), p.manifest("b", parse(`spec: {serviceAccountName: robot}`)))
	p.expect(http.StatusForbidden, asRobot)
	p.prepare("/api/v1/namespaces/"+p.id+"/serviceaccounts",
		parse(`{metadata: {name: robot}, automountServiceAccountToken: false, imagePullSecrets: [{name: registry}]}`))
	p.expect(http.StatusCreated, asRobot)
}

func TestLimitRange(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	p.expect(http.StatusCreated, post("/api/v1/namespaces/"+p.id+"/limitranges",
		parse(`{metadata: {name: limits}, spec: {limits: [{type: Container, max: {cpu: "2", memory: 1Gi}, min: {cpu: 100m}}]}}`)))
	withInit := post(p.collection(), p.manifest("a", parse(`spec: {initContainers: [{name: init, image: init, resources: {limits: {cpu: "1"}}}]}`)))
	p.await("limit-ranger", withInit.with("dryRun=All"))
	p.expect(http.StatusCreated, withInit)
	for _, resources := range []string{`{limits: {cpu: "3"}}`, `{requests: {cpu: 1m}}`} {
		p.expect(http.StatusForbidden, post(p.collection(), p.manifest("b", parse(`spec: {containers: [{name: app, image: app, resources: `+resources+`}]}`))))
	}
}

func TestPodResize(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	sized := func(resources string) object {
		return parse(`spec: {containers: [{name: app, image: "app:1", resources: ` + resources + `}]}`)
	}
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a", sized(`{requests: {cpu: 100m, memory: 1Gi}}`))))
	p.expect(http.StatusUnprocessableEntity, patch(p.target("a"), strategicPatch, sized(`{requests: {cpu: 200m}}`)))
	p.expect(http.StatusOK, patch(p.target("a")+"/resize", strategicPatch, sized(`{requests: {cpu: 200m}}`)))
	p.expect(http.StatusUnprocessableEntity, patch(p.target("a")+"/resize", strategicPatch, sized(`{limits: {cpu: 200m, memory: 1Gi}}`)))
}

func TestEvictionUnderABudget(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	budgets := "/apis/policy/v1/namespaces/" + p.id + "/poddisruptionbudgets"
	p.prepare(budgets, parse(`{metadata: {name: budget}, spec: {minAvailable: 1, selector: {}}}`))
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a", parse(`spec: {nodeName: node-1}`))))
	p.expect(http.StatusOK, patch(p.target("a")+"/status", mergePatch, parse(`status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`)))
	evict := post(p.target("a")+"/eviction", parse(`{apiVersion: policy/v1, kind: Eviction, metadata: {name: a}}`))
	p.expect(http.StatusOK, patch(budgets+"/budget/status", mergePatch, parse(`status: {observedGeneration: 1, currentHealthy: 1, desiredHealthy: 1}`)))
	p.expect(http.StatusTooManyRequests, evict)
	p.expect(http.StatusOK, patch(budgets+"/budget/status", mergePatch, parse(`status: {currentHealthy: 2, disruptionsAllowed: 1}`)))
	p.expect(http.StatusCreated, evict)
	p.expect(http.StatusOK, get(p.target("a")))
}

func TestDefinitionCreatedAtRunTime(t *testing.T) {
	const all = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	p := newPair(t, &subject{Resource: "notes", Base: parse(`{apiVersion: example.org/v1, kind: Note, spec: {unknown: 1}}`)})
	definition := parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: notes.example.org},
		spec: {group: example.org, scope: Namespaced, names: {kind: Note, plural: notes}, versions: [{name: v1, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {text: {type: string, default: empty}}}}}}}]}}`)
	p.expect(http.StatusUnprocessableEntity, post(all, merged(definition, parse(`metadata: {name: other.example.org}`))))
	p.borrow(all, definition)
	p.await("NoteList", get(p.collection()))
	p.expect(http.StatusConflict, post(all, definition))
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
	p.expect(http.StatusOK, get(p.collection()))
}

func TestOneEventInBothAPIs(t *testing.T) {
	p := newPair(t, subjectNamed("event-v1"))
	core := "/api/v1/namespaces/" + p.id + "/events"
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("new")))
	p.expect(http.StatusCreated, post(core, parse(`{metadata: {name: old}, involvedObject: {namespace: `+p.id+`}, message: hello, count: 1}`)))
	p.expect(http.StatusOK, get(core))
	p.expect(http.StatusOK, get(p.collection()))
}

func TestStrategicMergeDirectives(t *testing.T) {
	p := newPair(t, subjectNamed("deployment"))
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a", parse(`metadata: {finalizers: [example.com/a, example.com/b]}`))))
	for _, directive := range []string{
		`spec: {template: {spec: {containers: [{name: side, image: side}]}}}`,
		`spec: {template: {spec: {$setElementOrder/containers: [{name: app}, {name: side}]}}}`,
		`spec: {template: {spec: {containers: [{name: side, $patch: delete}]}}}`,
		`spec: {template: {spec: {containers: [{image: nameless}]}}}`,
		`spec: {strategy: {$retainKeys: [type], type: Recreate}}`,
		`metadata: {$deleteFromPrimitiveList/finalizers: [example.com/a]}`,
		`metadata: {labels: {$patch: replace, only: one}}`,
		`metadata: {labels: {$patch: shuffle}}`,
	} {
		p.compare(patch(p.target("a"), strategicPatch, parse(directive)))
	}
}

func TestMalformedRequests(t *testing.T) {
	for _, name := range []string{"configmap", "gadget"} {
		p := newPair(t, subjectNamed(name))
		p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
		requests := malformedRequests(p)
		if !p.subject.builtIn() {
			// Known differences: the real server has another router and decoder for custom kinds,
			// and the simulator answers these as it does for built-in ones.
			for _, label := range []string{"post to an object", "put to a collection", "other kind", "other version"} {
				delete(requests, label)
			}
		}
		for label, r := range requests {
			t.Run(name+"/"+label, func(t *testing.T) {
				p.t, p.history = t, nil
				p.compare(r)
			})
		}
	}
}

func malformedRequests(p *pair) map[string]request {
	all, one, body := p.collection(), p.target("a"), p.manifest("b")
	return map[string]request{
		"unknown subresource":     get(one + "/unknown"),
		"post to an object":       post(one, body),
		"put to a collection":     {method: http.MethodPut, path: all, contentType: asJSON, body: body},
		"unknown content type":    {method: http.MethodPost, path: all, contentType: "text/plain", body: body},
		"unknown accept":          {method: http.MethodGet, path: one, accept: "text/plain"},
		"body not an object":      {method: http.MethodPost, path: all, contentType: asJSON, body: []int{1}},
		"no body":                 {method: http.MethodPost, path: all, contentType: asJSON},
		"no name":                 post(all, p.manifest("")),
		"long name":               post(all, p.manifest(strings.Repeat("a", 254))),
		"other kind":              post(all, merged(body, object{"kind": "Secret"})),
		"other version":           post(all, merged(body, object{"apiVersion": "example.com/v9"})),
		"create with a version":   post(all, merged(body, parse(`metadata: {resourceVersion: "5"}`))),
		"update of another name":  {method: http.MethodPut, path: one, contentType: asJSON, body: body},
		"too large":               post(all, merged(body, object{"padding": strings.Repeat("x", 3<<20)})),
		"unknown dry run":         post(all, body).with("dryRun=Some"),
		"unknown validation":      post(all, body).with("fieldValidation=Loose"),
		"unknown patch type":      patch(one, asJSON, object{}),
		"JSON patch not a list":   patch(one, jsonPatch, object{}),
		"forced merge patch":      patch(one, mergePatch, object{}).with("force=true"),
		"apply with no manager":   patch(one, applyPatch, p.manifest("a")),
		"apply with no kind":      patch(one, applyPatch, object{}).with("fieldManager=alice"),
		"bad label selector":      get(all).with("labelSelector=a+in+b"),
		"bad field selector":      get(all).with("fieldSelector=a"),
		"bad limit":               get(all).with("limit=many"),
		"bad continue":            get(all).with("limit=1&continue=nonsense"),
		"match with no version":   get(all).with("resourceVersionMatch=Exact"),
		"initial events in lists": get(all).with("sendInitialEvents=true"),
		"initial events, no mode": get(all).with("watch=true&sendInitialEvents=true"),
	}
}

func TestWatchesThatStartWithTheState(t *testing.T) {
	for _, name := range []string{"configmap", "gadget"} {
		p := newPair(t, subjectNamed(name))
		p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
		streaming := get(p.collection()).with("watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true")
		plain := get(p.collection()).with("watch=true")
		watches := []watchPair{p.open(streaming, streaming), p.open(plain, plain)}
		for _, w := range watches {
			p.compareEvent(w)
		}
		p.compareEvent(watches[0])
		p.expect(http.StatusOK, remove(p.target("a")))
		p.compareEvents(watches...)
	}
}

func TestAnUnchangedWriteAfterAnApply(t *testing.T) {
	p := newPair(t, subjectNamed("service"))
	// As text these ports sort the other way round, which once made the managedFields look changed.
	twoPorts := p.manifest("a", parse(`spec: {ports: [{name: http, port: 80}, {name: https, port: 443}]}`))
	p.expect(http.StatusCreated, patch(p.target("a"), applyPatch, twoPorts).with("fieldManager=alice"))
	p.expect(http.StatusOK, patch(p.target("a"), mergePatch, object{}))
}

func TestNodePortsLast(t *testing.T) {
	p := newPair(t, subjectNamed("service"))
	body := p.manifest("a", parse(`spec: {type: NodePort, ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}`))
	p.expect(http.StatusCreated, post(p.collection(), body))
	p.expect(http.StatusOK, request{method: http.MethodPut, path: p.target("a"), contentType: asJSON, body: body})
	p.expect(http.StatusOK, patch(p.target("a"), mergePatch, parse(`spec: {type: LoadBalancer}`)))
	for _, s := range []*side{p.real, p.simulated} {
		ports := map[float64]bool{}
		for _, seen := range s.seen["v1/Service/a"] {
			for _, port := range at[[]any](must(decode(seen)), "spec", "ports") {
				ports[at[float64](port, "nodePort")] = true
			}
		}
		if len(ports) != 1 {
			t.Errorf("%T gave the node ports %v, want one throughout", s.server, ports)
		}
	}
}
