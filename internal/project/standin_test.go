package project

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestWithNoCRDAKindIsForeignOnlyIfTheProjectHasNoTypes(t *testing.T) {
	root := tree(t, map[string]string{
		"manager.yaml": bareDeployment,
		"role.yaml":    "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}, rules: [{apiGroups: [mesh.io], resources: [gateways], verbs: [get]}]}",
	})
	in := must(Install(must(Render(t.Context(), root)), Program{Name: "memos"}))
	for _, in.Typeless = range []bool{false, true} {
		if _, made := in.MakeUpCRD(schema.GroupVersionKind{Group: "mesh.io", Version: "v1", Kind: "Gateway"}); made != in.Typeless {
			t.Errorf("made is %t, and Typeless %t", made, in.Typeless)
		}
	}
}
