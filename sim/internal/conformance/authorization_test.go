//go:build conformance

package conformance

import (
	"net/http"
	"testing"
)

const rbacGroup = "/apis/rbac.authorization.k8s.io/v1"

func (r request) by(user string) request {
	r.user = user
	return r
}

func put(target string, body object) request {
	return request{method: http.MethodPut, path: target, contentType: asJSON, body: body}
}

// grant gives a new account some rules in the pair's namespace, and returns its user.
func (p *pair) grant(name, rules string) string {
	in, user := rbacGroup+"/namespaces/"+p.id, "system:serviceaccount:"+p.id+":"+name
	p.prepare(in+"/roles", parse(`{metadata: {name: `+name+`}, rules: [`+rules+`, {apiGroups: [""], resources: [limitranges], verbs: [list]}]}`))
	p.prepare(in+"/rolebindings", parse(`{metadata: {name: `+name+`}, roleRef: {kind: Role, name: `+name+`}, subjects: [{kind: ServiceAccount, name: `+name+`}]}`))
	p.await("LimitRangeList", get("/api/v1/namespaces/"+p.id+"/limitranges").by(user))
	return user
}

func TestAuthorization(t *testing.T) {
	p := newPair(t, subjectNamed("lease"))
	user := p.grant("robot", `{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [update, patch]},
		{apiGroups: ["*"], resources: [leases, namespaces], resourceNames: [a, `+p.id+`], verbs: [get, list, deletecollection]}`)
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
	for _, r := range []request{
		get(p.target("a")), get(p.collection()).with("fieldSelector=metadata.name==a"), get("/api/v1/namespaces/" + p.id),
		patch(p.target("a"), mergePatch, object{}), get("/apis/coordination.k8s.io"),
	} {
		p.expect(http.StatusOK, r.by(user))
	}
	for _, r := range []request{
		get(p.target("b")), get(p.collection()), get(p.collection()).with("fieldSelector=metadata.name!=a"), get("/api/v1/namespaces/default"),
		get("/apis/coordination.k8s.io/v1/leases").with("fieldSelector=metadata.name=a"), remove(p.collection()).with("fieldSelector=metadata.name=a"),
		put(p.target("b"), p.manifest("b")), patch(p.target("b"), applyPatch, p.manifest("b")).with("fieldManager=alice"), get("/metrics"),
	} {
		p.expect(http.StatusForbidden, r.by(user))
	}
}

func TestEscalation(t *testing.T) {
	p := newPair(t, subjectNamed("role"))
	bindings := rbacGroup + "/namespaces/" + p.id + "/rolebindings"
	user := p.grant("robot", `{apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create, patch]},
		{apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [view], verbs: [bind]},
		{apiGroups: [""], resources: [pods], verbs: [get]}`)
	role := func(name, rule string) object {
		return parse(`{metadata: {name: ` + name + `}, rules: [{apiGroups: [""], ` + rule + `}]}`)
	}
	bind := func(kind, name string) request {
		return post(bindings, parse(`{metadata: {name: to-`+name+`}, roleRef: {kind: `+kind+`, name: `+name+`}, subjects: [{kind: User, name: other}]}`)).by(user)
	}
	p.expect(http.StatusCreated, post(p.collection(), role("small", `resources: [pods], verbs: [get]`)).by(user))
	large := role("large", `resources: [pods, secrets], verbs: [get, list]`)
	p.expect(http.StatusForbidden, post(p.collection(), large).by(user))
	p.expect(http.StatusCreated, post(p.collection(), large))
	p.expect(http.StatusForbidden, patch(p.target("large"), mergePatch, parse(`metadata: {labels: {a: b}}`)).by(user))
	p.expect(http.StatusOK, patch(p.target("large"), mergePatch, parse(`metadata: {finalizers: [example.com/a]}`)).by(user))
	p.expect(http.StatusCreated, bind("Role", "small"))
	p.expect(http.StatusCreated, bind("ClusterRole", "view"))
	p.expect(http.StatusForbidden, bind("Role", "large"))
	p.expect(http.StatusForbidden, bind("ClusterRole", "cluster-admin"))
	p.expect(http.StatusNotFound, bind("Role", "missing"))
}

func TestReviews(t *testing.T) {
	const reviews = "/apis/authorization.k8s.io/v1/"
	p := newPair(t, subjectNamed("role"))
	user := p.grant("robot", `{apiGroups: [""], resources: [pods], verbs: [get]}`)
	ask := func(code int, r request) {
		real, simulated := must(p.real.ask(r)), must(p.simulated.ask(r))
		p.history = []string{r.String()}
		p.same([]any{real.Code, real.Body["status"]}, []any{code, simulated.Body["status"]})
		p.same(real.Code, simulated.Code)
	}
	for _, asked := range []string{
		`resourceAttributes: {verb: get, resource: pods, namespace: ` + p.id + `}`, `resourceAttributes: {verb: get, resource: pods}`,
		`nonResourceAttributes: {verb: get, path: /apis/apps}`, `nonResourceAttributes: {verb: get, path: /metrics}`,
	} {
		ask(http.StatusCreated, post(reviews+"selfsubjectaccessreviews", parse(`spec: {`+asked+`}`)).by(user))
		ask(http.StatusCreated, post(reviews+"subjectaccessreviews", parse(`spec: {user: "`+user+`", `+asked+`}`)))
	}
	ask(http.StatusUnprocessableEntity, post(reviews+"subjectaccessreviews", parse(`spec: {user: a}`)))
	local := reviews + "namespaces/" + p.id + "/localsubjectaccessreviews"
	ask(http.StatusCreated, post(local, parse(`spec: {user: "`+user+`", resourceAttributes: {verb: get, resource: pods, namespace: `+p.id+`}}`)))
	ask(http.StatusUnprocessableEntity, post(local, parse(`spec: {user: a, resourceAttributes: {verb: get, resource: pods}}`)))
	ask(http.StatusCreated, post("/apis/authentication.k8s.io/v1/selfsubjectreviews", object{}).by(user))
}
