package apiserver_test

import (
	"net/http"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

var _ = Describe("An operator's requests", func() {
	const (
		leases = "/apis/coordination.k8s.io/v1/namespaces/default/leases"
		roles  = "/apis/rbac.authorization.k8s.io/v1/namespaces/default/roles"
		review = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
	)
	granting := func(kind, rules string) *cluster {
		file := filepath.Join(GinkgoT().TempDir(), "role.yaml")
		Expect(os.WriteFile(file, []byte("{apiVersion: rbac.authorization.k8s.io/v1, kind: "+kind+", metadata: {name: a}, rules: ["+rules+"]}"), 0o600)).To(Succeed())
		policy, err := rbac.Load([]string{file})
		Expect(err).NotTo(HaveOccurred())
		return newCluster(apiserver.Config{Policy: policy})
	}
	byOperator := func(method, target, body string) *apiserver.Request {
		r := request(method, target, body)
		r.By.Operator = "web"
		return r
	}
	only := func(verbs string) string { return `{apiGroups: ["*"], resources: ["*"], verbs: [` + verbs + `]}` }

	DescribeTable("need",
		func(rules, method, target, body, missing string) {
			denial := granting("ClusterRole", rules).Authorize(byOperator(method, target, body))
			if missing == "" {
				Expect(denial).NotTo(HaveOccurred())
			} else {
				Expect(denial.Cause()).To(Equal(missing))
			}
		},
		Entry("list for a streaming list", only("watch"), "GET", configMaps+"?watch=1&sendInitialEvents=true", "", `list configmaps ""`),
		Entry("create for an apply of a new object", only("patch"), "PATCH", configMaps+"/a?fieldManager=m", "{}", `create configmaps ""`),
		Entry("create for a PUT that creates", only("update"), "PUT", leases+"/a", "{}", "create leases coordination.k8s.io"),
		Entry("no create for a PUT that cannot", only("update"), "PUT", configMaps+"/a", "{}", ""),
		Entry("only the name that a selector asks for", `{apiGroups: [""], resources: [configmaps], resourceNames: [a], verbs: [list]}`,
			"GET", configMaps+"?fieldSelector=metadata.namespace%3Ddefault,metadata.name%3D%3Da", "", ""),
		Entry("all names for a deletecollection", `{apiGroups: [""], resources: [configmaps], resourceNames: [a], verbs: ["*"]}`,
			"DELETE", configMaps+"?fieldSelector=metadata.name%3Da", "", `deletecollection configmaps ""`),
	)

	It("are told that a Role does not reach across namespaces", func() {
		denial := granting("Role", only("list")).Authorize(byOperator("GET", "/api/v1/configmaps", ""))
		Expect(denial.Advice("web")).To(HavePrefix("web may not list configmaps: its roles grant that only within a namespace"))
	})

	It("are told of another account that may grant roles", func() {
		file := filepath.Join(GinkgoT().TempDir(), "role.yaml")
		Expect(os.WriteFile(file, []byte(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}, rules: [{apiGroups: ["*"], resources: [rolebindings], verbs: [create]},
 {apiGroups: [""], resources: [configmaps, nodes], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, roleRef: {kind: ClusterRole, name: a},
 subjects: [{kind: ServiceAccount, namespace: ops, name: provisioner}]}`), 0o600)).To(Succeed())
		policy, err := rbac.Load([]string{file})
		Expect(err).NotTo(HaveOccurred())
		advice := func(account, target string) string {
			return newCluster(apiserver.Config{Policy: policy.RunAs("web", "ops", account)}).Authorize(byOperator("GET", target, "")).Advice("web")
		}
		Expect(advice("web", configMaps)).To(ContainSubstring("if the program of the account provisioner grants this"))
		Expect(advice("web", "/api/v1/nodes")).To(HaveSuffix("verbs=list"))
		Expect(advice("web", "/api/v1/namespaces/default/secrets")).To(HaveSuffix("verbs=list"), "it cannot grant what it lacks")
		Expect(advice("provisioner", "/api/v1/namespaces/default/configmaps/a")).To(HaveSuffix("verbs=get"))
	})

	It("are told of the first few rules that a large role lacks, each verb once", func() {
		rule := `{"apiGroups":[""],"resources":["a","b","c","d","e","f"],"verbs":["list"]}`
		denial := granting("ClusterRole", only("create")).Serve(byOperator("POST", roles, `{"metadata":{"name":"r"},"rules":[`+rule+","+rule+`]}`)).Denied
		Expect(denial.Advice("web")).To(ContainSubstring(`Resources:["d"], Verbs:["list"]} and 2 more, so it needs`))
	})

	It("may not grant what the operator does not hold", func() {
		role := `{"metadata":{"name":"r"},"rules":[{"apiGroups":[""],"resources":["pods"],"verbs":["get","list"]}]}`
		Expect(granting("ClusterRole", only("create, get")).Serve(byOperator("POST", roles, role)).Denied.Advice("web")).To(HavePrefix(
			`web may not escalate roles: its Role r would grant what it does not hold itself, which is {APIGroups:[""], Resources:["pods"], Verbs:["list"]}`))
		for _, verbs := range []string{"create, escalate", "create, get, list"} {
			Expect(granting("ClusterRole", only(verbs)).Serve(byOperator("POST", roles, role)).Err).NotTo(HaveOccurred())
		}
	})

	It("may bind a ClusterRole that loose manifests lack, but no such Role", func() {
		bind := func(kind string) error {
			return granting("ClusterRole", only("create")).Serve(byOperator("POST", "/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings",
				`{"metadata":{"name":"b"},"roleRef":{"apiGroup":"rbac.authorization.k8s.io","kind":"`+kind+`","name":"agent"}}`)).Err
		}
		Expect(bind("ClusterRole")).To(Succeed())
		Expect(bind("Role")).To(MatchError(ContainSubstring(`"agent" not found`)))
	})

	It("are denied for the operator's sake only when it may not impersonate", func() {
		r := byOperator("GET", configMaps, "")
		r.As = &authenticationv1.UserInfo{Username: "tenant"}
		Expect(granting("ClusterRole", only("list")).Serve(r).Denied.Cause()).To(Equal(`impersonate users ""`))
		Expect(granting("ClusterRole", only("list, impersonate")).Serve(r)).To(And(HaveField("Code", http.StatusForbidden), HaveField("Denied", BeNil())))
	})

	It("are judged as its access reviews say", func() {
		asks := byOperator("POST", review, `{"spec":{"resourceAttributes":{"verb":"list","resource":"pods"}}}`)
		Expect(granting("ClusterRole", only("get")).Serve(asks).Object).To(HaveField("Status.Allowed", false))
		Expect(granting("ClusterRole", only("list")).Serve(asks).Object).To(HaveField("Status.Allowed", true))
		Expect(newCluster(apiserver.Config{}).Serve(asks).Object).To(HaveField("Status.Allowed", true))
	})
})
