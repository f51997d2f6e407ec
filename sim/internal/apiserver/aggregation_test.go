package apiserver_test

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

var _ = Describe("An APIService", func() {
	const (
		service = "/apis/apiregistration.k8s.io/v1/apiservices/v1.stats.example.com"
		stats   = "/apis/stats.example.com/v1"
	)
	var c *cluster
	var handler http.Handler
	BeforeEach(func() {
		handler = nil
		c = newCluster(apiserver.Config{Webhook: func(string) http.Handler { return handler }})
		c.do("PATCH", service+"?fieldManager=m", `{"apiVersion":"apiregistration.k8s.io/v1","kind":"APIService","metadata":{"name":"v1.stats.example.com"},
			"spec":{"group":"stats.example.com","version":"v1","groupPriorityMinimum":10,"versionPriority":10,"service":{"namespace":"default","name":"stats"}}}`)
	})
	state := func() string { return string(c.do("GET", service, "").Body) }
	discovered := func() string {
		r := request("GET", "/apis", "")
		r.Accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
		return string(c.Serve(r).Body)
	}

	It("breaks discovery until its Service has a ready endpoint", func() {
		Expect(state()).To(ContainSubstring("ServiceNotFound"))
		Expect(c.StaleGroups()).To(ConsistOf(schema.GroupVersion{Group: "stats.example.com", Version: "v1"}))
		Expect(discovered()).To(ContainSubstring(`"versions":[{"version":"v1","freshness":"Stale"}]`))
		Expect(c.try("GET", stats, "").Code).To(Equal(http.StatusServiceUnavailable))

		c.do("POST", "/api/v1/namespaces/default/services", `{"metadata":{"name":"stats"},"spec":{"ports":[{"port":443}]}}`)
		c.do("POST", "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices", `{"metadata":{"name":"a","labels":{"kubernetes.io/service-name":"stats"}},
			"addressType":"IPv4","ports":[{"port":443}],"endpoints":[{"addresses":["10.0.0.1"]}]}`)
		Expect(c.StaleGroups()).To(BeEmpty())
		Expect(discovered()).To(And(ContainSubstring("stats.example.com"), Not(ContainSubstring("Stale"))))
		Expect(c.try("GET", stats+"/counters", "").Code).To(Equal(http.StatusNotImplemented))

		c.do("DELETE", service, "")
		Expect(c.try("GET", stats, "").Code).To(Equal(http.StatusNotFound))
	})

	It("hands requests to a handler, and fails with it", func() {
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"resources":[{"name":"counters","kind":"Counter"}],"asked":"%s %s"}`, r.Header.Get("X-Remote-User"), r.URL.RequestURI())
		})
		c.CheckAPIServices()
		Expect(discovered()).To(ContainSubstring(`"resource":"counters"`))
		Expect(string(c.do("GET", stats+"/counters?limit=1", "").Body)).To(ContainSubstring("admin " + stats + "/counters?limit=1"))

		handler = nil
		Expect(c.try("GET", stats+"/counters", "").Code).To(Equal(http.StatusServiceUnavailable))
		c.CheckAPIServices()
		Expect(state()).To(ContainSubstring("FailedDiscoveryCheck"))
	})
})
