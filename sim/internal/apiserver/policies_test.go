package apiserver_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

var _ = Describe("A cluster's policies", func() {
	var c *cluster
	BeforeEach(func() { c = newCluster(apiserver.Config{}) })
	pod := func(name, spec string) string {
		return `{"metadata":{"name":"` + name + `"},"spec":{` + spec + `"containers":[{"name":"app","image":"app","resources":{"limits":{"cpu":"600m"}}}]}}`
	}

	It("count what a quota limits, and refuse what exceeds it", func() {
		const quotas, hard = "/api/v1/namespaces/default/resourcequotas", `"hard":{"requests.cpu":"1","count/pods":"9","secrets":"9"}`
		c.do("POST", podsPath, pod("ended", ""))
		c.do("PATCH", podsPath+"/ended/status", `{"status":{"phase":"Succeeded"}}`)
		created := c.do("POST", quotas, `{"metadata":{"name":"q"},"spec":{`+hard+`}}`)
		Expect(created.Header.Get("Warning")).To(ContainSubstring("resource-quota"))
		c.do("PATCH", quotas+"/q/status", `{"status":{`+hard+`,"used":{"requests.cpu":"0","count/pods":"1","secrets":"0"}}}`)
		c.do("POST", podsPath, pod("a", ""))
		Expect(c.try("POST", podsPath, pod("b", "")).Err).To(MatchError(
			`pods "b" is forbidden: exceeded quota: q, requested: requests.cpu=600m, used: requests.cpu=600m, limited: requests.cpu=1`))
		used := map[corev1.ResourceName]string{}
		for name, quantity := range c.QuotaUsage(created.Object.(*corev1.ResourceQuota)) {
			used[name] = quantity.String()
		}
		Expect(used).To(Equal(map[corev1.ResourceName]string{"requests.cpu": "600m", "count/pods": "2", "secrets": "0"}))
	})

	It("hold a Pod as a whole to a LimitRange", func() {
		c.do("POST", "/api/v1/namespaces/default/limitranges", `{"metadata":{"name":"a"},"spec":{"limits":[{"type":"Pod","max":{"cpu":"500m"}}]}}`)
		Expect(c.try("POST", podsPath, pod("a", "")).Err).To(MatchError(HaveSuffix("maximum cpu usage per Pod is 500m, but limit is 600m")))
	})

	It("keep a claim from growing even while it is being deleted", func() {
		const claims = "/api/v1/namespaces/default/persistentvolumeclaims"
		c.do("POST", claims, `{"metadata":{"name":"a"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}}}}`)
		c.do("PATCH", claims+"/a/status", `{"status":{"phase":"Bound"}}`)
		c.do("DELETE", claims+"/a", "")
		Expect(c.try("PATCH", claims+"/a", `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`).Code).To(Equal(http.StatusForbidden))
	})

	It("enforce a namespace's Pod Security level", func() {
		c.do("PATCH", "/api/v1/namespaces/default", `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"baseline"}}}`)
		c.do("POST", podsPath, pod("a", ""))
		Expect(c.try("POST", podsPath, pod("b", `"hostPID":true,`)).Err).To(MatchError(ContainSubstring(`violates PodSecurity "baseline:latest"`)))
	})

	It("enforce a ValidatingAdmissionPolicy while it is bound", func() {
		const group = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
		c.do("POST", group+"ies", `{"metadata":{"name":"p"},"spec":{"validations":[{"expression":"has(object.data)","message":"no data"}],
			"matchConstraints":{"resourceRules":[{"apiGroups":[""],"apiVersions":["v1"],"operations":["CREATE"],"resources":["configmaps"]}]}}}`)
		c.do("POST", group+"ybindings", `{"metadata":{"name":"b"},"spec":{"policyName":"p","validationActions":["Deny"]}}`)
		c.createConfigMap("full")
		Expect(c.try("POST", configMaps, `{"metadata":{"name":"empty"}}`)).To(And(
			HaveField("Code", http.StatusUnprocessableEntity), HaveField("Err", MatchError(HaveSuffix("denied request: no data")))))
		c.do("DELETE", group+"ybindings/b", "")
		c.do("POST", configMaps, `{"metadata":{"name":"empty"}}`)
	})
})
