package rbac

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const manifests = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: manager}
rules:
- {apiGroups: [apps], resources: [deployments, "*/scale"], verbs: [get]}
- {apiGroups: [""], resources: [secrets], resourceNames: [ours], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: admin}
rules:
- {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: manager}
`

func load(t *testing.T, text string) (*Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "role.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load([]string{path})
}

func TestOnlyBoundRolesAllow(t *testing.T) {
	policy, err := load(t, manifests)
	if err != nil {
		t.Fatal(err)
	}
	for request, want := range map[Request]bool{
		{Verb: "get", Group: "apps", Resource: "deployments"}:                        true,
		{Verb: "list", Group: "apps", Resource: "deployments"}:                       false,
		{Verb: "get", Resource: "deployments"}:                                       false,
		{Verb: "get", Group: "apps", Resource: "deployments", Subresource: "status"}: false,
		{Verb: "get", Group: "apps", Resource: "statefulsets", Subresource: "scale"}: true,
		{Verb: "delete", Resource: "secrets", Name: "ours"}:                          true,
		{Verb: "delete", Resource: "secrets", Name: "theirs"}:                        false,
	} {
		if got := policy.Allows(request); got != want {
			t.Errorf("Allows(%+v) = %t", request, got)
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}":                             "role.yaml: there is no Role",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: all}": "role.yaml:1: this is not a valid Role",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
