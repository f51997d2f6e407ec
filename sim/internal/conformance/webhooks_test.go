//go:build conformance

package conformance

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// TestSequencesThroughWebhooks repeats the generated sequences with a mutating and a validating
// webhook in the way. The real server calls them on loopback, and the simulator in process.
func TestSequencesThroughWebhooks(t *testing.T) {
	listener := httptest.NewTLSServer(http.HandlerFunc(serveReview))
	defer listener.Close()
	for _, name := range []string{"deployment", "gadget", "pod"} {
		t.Run(name, func(t *testing.T) {
			checkSequences(t, subjectNamed(name), func(p *pair) { registerWebhooks(p, listener) })
		})
	}
}

func registerWebhooks(p *pair, listener *httptest.Server) {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listener.Certificate().Raw})
	for _, phase := range []string{"mutating", "validating"} {
		hook := parse(`{name: hook.example.com, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 30,
			namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ` + p.id + `}},
			rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: [v1], resources: [` + p.subject.Resource + `/*]}]}`)
		hook["clientConfig"] = object{"url": listener.URL + "/" + phase, "caBundle": authority}
		p.borrow("/apis/admissionregistration.k8s.io/v1/"+phase+"webhookconfigurations",
			object{"metadata": object{"name": p.id}, "webhooks": []object{hook}})
	}
	p.await("reviewed", post(p.collection(), p.manifest("probe")).with("dryRun=All"))
	p.await("denied", post(p.collection(), p.manifest("probe", parse(`metadata: {labels: {tier: db}}`))).with("dryRun=All"))
}

// serveReview puts what it was told into its patches and refusals, where the comparison sees it.
func serveReview(w http.ResponseWriter, r *http.Request) {
	var review object
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	asked := at[object](review, "request")
	response := object{"uid": asked["uid"], "allowed": true}
	switch {
	case r.URL.Path == "/mutating" && asked["object"] != nil:
		response["patchType"], response["patch"] = "JSONPatch", encode([]object{annotation(asked)})
	case r.URL.Path == "/validating" && objectionable(asked):
		response["allowed"], response["status"] = false, object{"message": summary(asked)}
	}
	w.Header().Set("Content-Type", asJSON)
	_, _ = w.Write(encode(object{"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}))
}

func annotation(asked object) object {
	if at[object](asked, "object", "metadata", "annotations") == nil {
		return object{"op": "add", "path": "/metadata/annotations", "value": object{"reviewed": summary(asked)}}
	}
	return object{"op": "add", "path": "/metadata/annotations/reviewed", "value": summary(asked)}
}

func objectionable(asked object) bool {
	return at[string](asked, "object", "metadata", "labels", "tier") == "db" ||
		at[float64](asked, "object", "spec", "replicas") == 3 ||
		asked["operation"] == "DELETE" && at[string](asked, "oldObject", "metadata", "labels", "tier") == "web"
}

func summary(asked object) string {
	return fmt.Sprintln(asked["operation"], asked["name"], asked["kind"], asked["requestKind"], asked["resource"], asked["subResource"],
		asked["dryRun"], at[string](asked, "options", "kind"), at[string](asked, "userInfo", "username"),
		at[string](asked, "object", "apiVersion"), at[any](asked, "object", "metadata", "generation"),
		at[string](asked, "object", "metadata", "uid"), at[any](asked, "oldObject", "metadata", "generation"))
}
