package server_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/reconsim/reconsim/sim/server"
)

func listConfigMaps(ctx SpecContext, config *rest.Config) error {
	_, err := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default").List(ctx, metav1.ListOptions{})
	return err
}

func letView(ctx SpecContext, c client.Client, subject rbacv1.Subject) {
	GinkgoHelper()
	Expect(c.Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "viewers"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"}, Subjects: []rbacv1.Subject{subject},
	})).To(Succeed())
}

var _ = Describe("A served cluster", func() {
	It("holds an environment's added user to the cluster's roles", func(ctx SpecContext) {
		env := &server.Environment{}
		config, err := env.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(env.Stop)
		user, err := env.AddUser(envtest.User{Name: "visitor", Groups: []string{"guests"}}, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(listConfigMaps(ctx, user.Config())).To(MatchError(apierrors.IsForbidden, "403"))
		letView(ctx, connect(config), rbacv1.Subject{Kind: "Group", Name: "guests"})
		Expect(listConfigMaps(ctx, user.Config())).To(Succeed())
		user.Config().Impersonate.UserName = "admin"
		Expect(listConfigMaps(ctx, user.Config())).To(MatchError(ContainSubstring(`"visitor" cannot impersonate`)))
	})

	It("takes its own service accounts' tokens, while the accounts exist", func(ctx SpecContext) {
		issue := func(s *server.Server, audiences ...string) string {
			account, request := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "robot"}}, &authenticationv1.TokenRequest{}
			request.Spec.Audiences = audiences
			c := connect(s.Config())
			Expect(client.IgnoreAlreadyExists(c.Create(ctx, account))).To(Succeed())
			Expect(c.SubResource("token").Create(ctx, account, request)).To(Succeed())
			return request.Status.Token
		}
		s := start(bare())
		admin, config := connect(s.Config()), s.Config()
		letView(ctx, admin, rbacv1.Subject{Kind: "ServiceAccount", Name: "robot"})
		for _, config.BearerToken = range []string{issue(start(bare())), issue(s, "vault")} {
			Expect(listConfigMaps(ctx, config)).To(MatchError(apierrors.IsUnauthorized, "401"))
		}
		config.BearerToken = issue(s)
		Expect(listConfigMaps(ctx, config)).To(Succeed())
		Expect(admin.Delete(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "robot"}})).To(Succeed())
		Expect(listConfigMaps(ctx, config)).To(MatchError(apierrors.IsUnauthorized, "401"))
	})

	It("starts with the kubernetes Service, whose address is taken", func(ctx SpecContext) {
		c, key := connect(start(server.Options{}).Config()), client.ObjectKey{Namespace: "default", Name: "kubernetes"}
		service := &corev1.Service{}
		Expect(c.Get(ctx, key, service)).To(Succeed())
		Expect(c.Get(ctx, key, &discoveryv1.EndpointSlice{})).To(Succeed())
		service.ObjectMeta = metav1.ObjectMeta{Namespace: "default", Name: "twin"}
		Expect(c.Create(ctx, service)).To(MatchError(ContainSubstring("already allocated")))
	})

	It("ends a watch after its timeoutSeconds", func(ctx SpecContext) {
		w, err := kubernetes.NewForConfigOrDie(start(bare()).Config()).CoreV1().Secrets("default").Watch(ctx, metav1.ListOptions{TimeoutSeconds: ptr.To[int64](1)})
		Expect(err).NotTo(HaveOccurred())
		Eventually(w.ResultChan()).Should(BeClosed())
	})
})
