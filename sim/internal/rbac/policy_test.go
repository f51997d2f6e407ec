package rbac

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

type emptyStore struct{}

func (emptyStore) Get(schema.GroupResource, string, string) (kinds.Object, bool) { return nil, false }
func (emptyStore) List(schema.GroupResource, string) []kinds.Object              { return nil }

func load(t *testing.T, text string, operators ...string) (*Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "role.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load([]string{path}, operators...)
}

func manifest(kind, metadata, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {%s}, %s}\n", kind, metadata, rest)
}

// reader is a role, named after a resource, that may get it.
func reader(kind, namespace, resource string) string {
	return manifest(kind, fmt.Sprintf("name: %s, namespace: %q", resource, namespace), `rules: [{apiGroups: [""], resources: [`+resource+`], verbs: [get]}]`)
}

func binding(kind, namespace, roleKind, role, subject string) string {
	return manifest(kind, fmt.Sprintf("name: %s, namespace: %q", role, namespace), "roleRef: {kind: "+roleKind+", name: "+role+"}, subjects: [{"+subject+"}]")
}

func accountIn(namespace, name string) string {
	return "kind: ServiceAccount, namespace: " + namespace + ", name: " + name
}

func everywhere(resource, subject string) string {
	return reader("ClusterRole", "", resource) + binding("ClusterRoleBinding", "", "ClusterRole", resource, subject)
}

func within(namespace, resource, subject string) string {
	return reader("Role", namespace, resource) + binding("RoleBinding", namespace, "Role", resource, subject)
}

func TestRulesAreMatched(t *testing.T) {
	policy, err := load(t, manifest("ClusterRole", "name: manager", `rules: [
{apiGroups: [apps], resources: [deployments, "*/scale"], verbs: [get]},
{apiGroups: [""], resources: [secrets], resourceNames: [ours], verbs: ["*"]},
{nonResourceURLs: [/debug/*], verbs: [get]}]`))
	if err != nil {
		t.Fatal(err)
	}
	a := Authorizer{Store: emptyStore{}, Policy: policy}
	for request, want := range map[Request]bool{
		{Verb: "get", Group: "apps", Resource: "deployments"}:                                 true,
		{Verb: "list", Group: "apps", Resource: "deployments"}:                                false,
		{Verb: "get", Resource: "deployments"}:                                                false,
		{Verb: "get", Group: "apps", Resource: "deployments", Subresource: "status"}:          false,
		{Verb: "get", Group: "apps", Resource: "statefulsets", Subresource: "scale"}:          true,
		{Verb: "delete", Resource: "secrets", Name: "ours"}:                                   true,
		{Verb: "delete", Resource: "secrets", Name: "theirs"}:                                 false,
		{Verb: "get", URL: "/debug/pprof"}:                                                    true,
		{Verb: "get", URL: "/metrics"}:                                                        false,
		{Verb: "create", Group: "authorization.k8s.io", Resource: "selfsubjectaccessreviews"}: true,
	} {
		if got := a.Allows(policy.UserOf("a"), request); got != want {
			t.Errorf("Allows(%+v) = %t", request, got)
		}
	}
}

func TestWhoseRolesHoldWhere(t *testing.T) {
	ours, kubebuilder := accountIn("ops", "manager"), accountIn("system", "controller-manager")
	for name, c := range map[string]struct {
		manifests string
		placed    bool
		// Each is OPERATOR RESOURCE NAMESPACE, with no namespace for a request across them.
		allowed, denied []string
	}{
		"only bound roles count": {
			manifests: everywhere("pods", ours) + reader("ClusterRole", "", "secrets"),
			allowed:   []string{"a pods ", "b pods x"}, denied: []string{"a secrets x"},
		},
		"an unbound Role grants nothing across namespaces": {
			manifests: reader("Role", "foo", "pods"), allowed: []string{"a pods x"}, denied: []string{"a pods "},
		},
		"nor does kubebuilder's leader election Role": {
			manifests: within("", "configmaps", kubebuilder), allowed: []string{"a configmaps x"}, denied: []string{"a configmaps "},
		},
		"nor a ClusterRole behind a RoleBinding": {
			manifests: reader("ClusterRole", "", "pods") + binding("RoleBinding", "ops", "ClusterRole", "pods", ours),
			allowed:   []string{"a pods ops"}, denied: []string{"a pods "},
		},
		"a Role in another namespace than the account's holds only there": {
			manifests: within("ops", "pods", ours) + within("kube-system", "secrets", ours),
			allowed:   []string{"a pods x", "a secrets kube-system"}, denied: []string{"a secrets x"},
		},
		"a placed operator's Role holds only where it is": {
			manifests: within("ops", "pods", ours) + everywhere("secrets", accountIn("ops", "other")), placed: true,
			allowed: []string{"a pods ops"}, denied: []string{"a pods x", "a secrets ops"},
		},
		"default roles can be bound, and gather the manifests' own": {
			manifests: binding("ClusterRoleBinding", "", "ClusterRole", "edit", ours) + everywhere("limitranges", ours) +
				manifest("ClusterRole", `name: more, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}`, `rules: [{apiGroups: [""], resources: [widgets], verbs: [get]}]`),
			allowed: []string{"a secrets ", "a pods ", "a widgets "}, denied: []string{"a nodes "},
		},
		"a role of the manifests gathers default ones": {
			manifests: binding("ClusterRoleBinding", "", "ClusterRole", "all", ours) +
				manifest("ClusterRole", "name: all", `aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}`),
			allowed: []string{"a pods "}, denied: []string{"a secrets "},
		},
		"operators have the accounts of their names": {
			manifests: everywhere("pods", accountIn("ops", "a")) + everywhere("secrets", accountIn("ops", "b")) + everywhere("nodes", "kind: Group, name: 'system:serviceaccounts'"),
			allowed:   []string{"a pods ", "b secrets ", "a nodes "}, denied: []string{"a secrets ", "b pods "},
		},
		"unless that is the workload's": {
			manifests: everywhere("pods", accountIn("ops", "a")) + everywhere("secrets", accountIn("ops", "a-operator")), allowed: []string{"a secrets "},
		},
		"people's bindings do not count beside an account's": {
			manifests: everywhere("pods", ours) + everywhere("secrets", "kind: Group, name: staff"), denied: []string{"a secrets "},
		},
		"but do where there is no account": {manifests: everywhere("secrets", "kind: User, name: robot"), allowed: []string{"a secrets "}},
	} {
		t.Run(name, func(t *testing.T) {
			policy, err := load(t, c.manifests, "a", "b")
			if err != nil {
				t.Fatal(err)
			}
			if c.placed {
				policy = policy.RunAs("a", "ops", "manager")
			}
			a := Authorizer{Store: emptyStore{}, Policy: policy}
			for want, questions := range map[bool][]string{true: c.allowed, false: c.denied} {
				for _, question := range questions {
					words := strings.Split(question, " ")
					if a.Allows(policy.UserOf(words[0]), Request{Verb: "get", Resource: words[1], Namespace: words[2]}) != want {
						t.Errorf("%q: want allowed to be %t", question, want)
					}
				}
			}
		})
	}
}

func TestAnOperatorsUser(t *testing.T) {
	for manifests, want := range map[string]string{
		everywhere("pods", accountIn("ops", "manager")):    "ops:manager",
		everywhere("pods", accountIn("system", "manager")): "default:a",
		reader("ClusterRole", "", "pods"):                  "default:a",
	} {
		if policy, err := load(t, manifests, "a"); err != nil || policy.UserOf("a").Username != "system:serviceaccount:"+want {
			t.Errorf("got %v and %v, want %s for %s", policy.UserOf("a"), err, want, manifests)
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}":                             "role.yaml: there is no Role",
		binding("ClusterRoleBinding", "", "ClusterRole", "missing", "kind: User, name: a"):        "role.yaml: there is no Role",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: all}": "role.yaml:1: this is not a valid Role",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestABindingWithAWrongRoleOrAccountIsNamed(t *testing.T) {
	ours := accountIn("ops", "widgets")
	whole := everywhere("pods", ours) + binding("ClusterRoleBinding", "", "ClusterRole", "view", ours) + binding("ClusterRoleBinding", "", "ClusterRole", "gone", accountIn("ops", "other"))
	for manifests, want := range map[string]string{
		whole: "",
		whole + everywhere("secrets", accountIn("ops", "gadgets")):     "the ClusterRoleBinding secrets gives that right to another account, ops/gadgets",
		whole + binding("RoleBinding", "ops", "Role", "renamed", ours): "its RoleBinding renamed names the Role renamed, which the manifests lack",
	} {
		policy, err := load(t, manifests)
		if err != nil {
			t.Fatal(err)
		}
		policy = policy.RunAs("widgets", "ops", "widgets")
		if got := policy.Slip(policy.UserOf("widgets"), Request{Verb: "get", Resource: "secrets"}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
