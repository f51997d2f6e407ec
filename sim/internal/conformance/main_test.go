//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/reconsim/reconsim/fixtures/controlplane"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

var (
	seed      = flag.Uint64("seed", 1, "seed of the generated sequences")
	sequences = flag.Int("sequences", 4, "generated sequences for each subject")
	survey    = flag.Bool("survey", false, "report each distinct difference instead of shrinking the first")
)

var (
	judge       realServer
	definitions *apiserver.Definitions
	compared    int // requests whose answers were compared
)

var crdPaths = []string{"testdata/crds"}

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if definitions, err = apiserver.Load(crdPaths, nil); err != nil {
		return err
	}
	plane, err := controlplane.Start(controlplane.Options{CRDs: crdPaths, ServiceAccounts: true})
	if err != nil {
		return err
	}
	transport, err := rest.TransportFor(plane.Config)
	if err == nil {
		judge = realServer{client: &http.Client{Transport: transport}, host: plane.Config.Host}
		m.Run()
		fmt.Printf("compared the answers to %d requests\n", compared)
	}
	if stopErr := plane.Stop(); err == nil {
		return stopErr
	}
	return err
}
