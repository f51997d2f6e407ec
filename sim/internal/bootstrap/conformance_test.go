//go:build conformance

package bootstrap

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/controlplane"
)

var update = flag.Bool("update", false, "write objects.jsonl again")

var recordedKinds = []string{
	"v1 Service", "apiregistration.k8s.io/v1 APIService", "networking.k8s.io/v1 ServiceCIDR", "scheduling.k8s.io/v1 PriorityClass",
	"flowcontrol.apiserver.k8s.io/v1 FlowSchema", "flowcontrol.apiserver.k8s.io/v1 PriorityLevelConfiguration",
	"rbac.authorization.k8s.io/v1 ClusterRole", "rbac.authorization.k8s.io/v1 ClusterRoleBinding",
	"rbac.authorization.k8s.io/v1 Role", "rbac.authorization.k8s.io/v1 RoleBinding",
}

func TestTheObjectsAreARealClusters(t *testing.T) {
	g := NewWithT(t)
	plane, err := controlplane.Start(controlplane.Options{ControllerManager: true, Controllers: []string{"clusterrole-aggregation-controller"}})
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(plane.Stop()).To(Succeed()) }()
	c, err := client.New(plane.Config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	read := func() (lines []string) {
		for _, kind := range recordedKinds {
			apiVersion, kind, _ := strings.Cut(kind, " ")
			list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
			g.Expect(c.List(t.Context(), list)).To(Succeed())
			for _, item := range list.Items {
				line, err := lasting(item).MarshalJSON()
				g.Expect(err).NotTo(HaveOccurred())
				lines = append(lines, strings.TrimSpace(string(line)))
			}
		}
		return lines
	}
	if *update {
		// The role admin is the last to be gathered: it has edit's rules, which has view's.
		g.Eventually(read, time.Minute).Should(ContainElement(And(ContainSubstring(`"name":"admin"`), ContainSubstring("pods/log"))))
		recorded = []byte(strings.Join(read(), "\n") + "\n")
		g.Expect(os.WriteFile("objects.jsonl", recorded, 0o600)).To(Succeed())
	}
	g.Eventually(read, time.Minute, time.Second).Should(Equal(strings.Split(strings.TrimSpace(string(recorded)), "\n")))
}

// lasting leaves what is the same in every new cluster.
func lasting(obj unstructured.Unstructured) *unstructured.Unstructured {
	for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	delete(obj.Object, "status")
	if ports, ok, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "ports"); ok {
		ports.([]any)[0].(map[string]any)["targetPort"] = serverPort
	}
	return &obj
}
