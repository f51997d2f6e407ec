package host

import (
	"net/http"
	"testing"

	"github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

func TestTheElectionRecorderIsFoundInThisVersion(t *testing.T) {
	g := gomega.NewWithT(t)
	mgr, err := manager.New(ConfigFor("test", http.NewFileTransport(http.Dir(t.TempDir()))), manager.Options{})
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(electionRecorderStart(mgr)).NotTo(gomega.BeNil())
	g.Expect(electionRecorderStart(&hookedManager{Manager: mgr})).To(gomega.BeNil())
}
