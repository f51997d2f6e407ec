//go:build conformance

package server_test

import (
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/fixtures/controlplane"
	"github.com/reconsim/reconsim/sim/server"
)

const manifest = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "web:1"}]
`

var _ = Describe("A real kubectl", func() {
	var try func(commandLine, input string) (string, error)
	BeforeEach(func() {
		binary, err := controlplane.Binary("kubectl")
		Expect(err).NotTo(HaveOccurred())
		folder := GinkgoT().TempDir()
		kubeconfig := filepath.Join(folder, "kubeconfig")
		start(server.Options{Kubeconfig: kubeconfig})
		try = func(commandLine, input string) (string, error) {
			command := exec.Command(binary, append([]string{"--kubeconfig", kubeconfig, "--cache-dir", folder}, strings.Fields(commandLine)...)...)
			command.Stdin = strings.NewReader(input)
			output, err := command.CombinedOutput()
			return string(output), err
		}
	})
	kubectl := func(commandLine string, input ...string) string {
		GinkgoHelper()
		output, err := try(commandLine, strings.Join(input, ""))
		Expect(err).NotTo(HaveOccurred(), output)
		Expect(strings.ToLower(output)).NotTo(ContainSubstring("warning:"))
		return output
	}

	It("takes a Deployment through its life", func() {
		const image = "get deployment web -o jsonpath={.spec.template.spec.containers[0].image}"
		Expect(kubectl("apply -f -", manifest)).To(Equal("deployment.apps/web created\n"))
		Expect(kubectl("apply -f -", manifest)).To(Equal("deployment.apps/web unchanged\n"))
		kubectl("scale deployment web --replicas 2")
		kubectl("wait deployment web --for jsonpath={.status.readyReplicas}=2 --timeout 1m")
		Expect(kubectl("get deployments")).To(MatchRegexp(`NAME +READY +UP-TO-DATE +AVAILABLE +AGE\nweb +2/2 +2 +2`))
		Expect(kubectl("describe deployment web")).To(ContainSubstring("2 desired | 2 updated | 2 total | 2 available"))
		Expect(kubectl("apply -f -", strings.Replace(manifest, "web:1", "web:2", 1))).To(Equal("deployment.apps/web configured\n"))
		Expect(kubectl("rollout status deployment web --timeout 1m")).To(ContainSubstring("successfully rolled out"))
		kubectl("rollout undo deployment web")
		Expect(kubectl(image)).To(Equal("web:1"))
		kubectl("delete deployment web --cascade=foreground --timeout 1m")
		Expect(kubectl("get pods,replicasets")).To(HavePrefix("No resources found"))
	})

	It("applies on the server, with conflicts", func() {
		kubectl("apply --server-side --field-manager one -f -", manifest)
		changed := strings.Replace(manifest, "web:1", "web:2", 1)
		output, _ := try("apply --server-side --field-manager two -f -", changed)
		Expect(output).To(ContainSubstring(`conflict with "one"`))
		kubectl("apply --server-side --field-manager two --force-conflicts -f -", changed)
	})

	It("validates, explains and deletes namespaces", func() {
		output, _ := try("create -f -", manifest+"  replica: 2\n")
		Expect(output).To(ContainSubstring(`unknown field "spec.replica"`))
		kubectl("create namespace shop")
		kubectl("create -n shop -f -", `{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"a":"1"}}]}`)
		Expect(kubectl("explain deployment.spec.replicas")).To(ContainSubstring("Number of desired pods"))
		kubectl("delete namespace shop --timeout 1m")
	})

	It("works with a custom kind", func() {
		kubectl("apply -f testdata/gadgets.yaml")
		kubectl("wait --for condition=Established crd gadgets.example.com")
		kubectl("apply -f -", `{"apiVersion":"example.com/v1","kind":"Gadget","metadata":{"name":"x"},"spec":{"size":1}}`)
		kubectl("scale gadgets.v1.example.com x --replicas 3")
		Expect(kubectl("describe gadgets.v1.example.com x")).To(MatchRegexp(`Size: +3`))
		Expect(kubectl("explain gadget.spec --api-version example.com/v1")).To(ContainSubstring("serial"))
	})
})
