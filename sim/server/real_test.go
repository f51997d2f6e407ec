//go:build conformance

package server_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/reconsim/reconsim/fixtures/controlplane"
)

var _ = Describe("A real API server", Ordered, ContinueOnFailure, func() {
	actsAsTheRealServer(func() *rest.Config {
		plane, err := controlplane.Start(controlplane.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(plane.Stop)
		return plane.Config
	})
})
