package project

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/input"
)

const memos = "../launch/testdata/memos"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func names(objects []input.Object) (all []string) {
	for _, o := range objects {
		all = append(all, o.GetKind()+"/"+o.GetName())
	}
	return all
}

func tree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(text), 0o700)) //nolint:gosec // One of them is a program.
	}
	return root
}

func TestAKubebuilderProject(t *testing.T) {
	place, objects, _, err := FindManifests(t.Context(), memos)
	want(t, "place", fmt.Sprint(Relative(memos, place), err), "config/default<nil>")
	in := must(Install(objects, Program{Name: "memos", MoreArgs: []string{"-v"}}))
	want(t, "command", in.Pod.Spec.Containers[0].Command, "[/manager --leader-elect --webhook-cert-path=/certs --settings=$(SETTINGS) -v]")
	want(t, "account", in.Pod.Namespace+"/"+in.Pod.Spec.ServiceAccountName, "memos-system/memos-controller-manager")
	want(t, "serves webhooks at 9443", slices.Contains(in.WebhookPorts(), 9443), "true")
	want(t, "notes", in.Notes, "[]")

	key := func(name string) []byte {
		text, _, _ := unstructured.NestedString(in.need("Secret", "memos-system", "webhook-server-cert").Object, "data", name)
		return must(base64.StdEncoding.DecodeString(text))
	}
	want(t, "certificate", must(tls.X509KeyPair(key("tls.crt"), key("tls.key"))).Leaf.DNSNames, "[memos-webhook-service.memos-system.svc localhost]")

	var samples []string
	for _, s := range in.FindSamples(memos) {
		samples = append(samples, fmt.Sprintf("%s:%.7s", filepath.Base(s.Object().File), s.Object().Object["spec"].(map[string]any)["text"]))
	}
	want(t, "samples", samples, "[long.yaml:This te memos_v1_memo.yaml:example .:example]")
	want(t, "all CRDs", names(FindCRDs(memos)), "[CustomResourceDefinition/folders.memos.example.com CustomResourceDefinition/memos.memos.example.com]")
}

const bareDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: widgets}
spec:
  template:
    spec:
      containers:
      - name: c
        command: [tini, --, /widgets, --first]
        env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: cloud, key: token}}}]
`

const binding = "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: widgets}\n"
