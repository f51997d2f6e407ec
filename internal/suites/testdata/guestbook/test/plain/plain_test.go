// Package plain has tests without Ginkgo.
package plain

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	v1 "example.com/guestbook/api/v1"
	"example.com/guestbook/internal/controller"
)

var (
	shared = &envtest.Environment{CRDDirectoryPaths: []string{filepath.Join("..", "..", "config", "crd", "bases")}}
	admin  client.Client
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	must(v1.AddToScheme(scheme.Scheme))
	config, err := shared.Start()
	must(err)
	admin, err = client.New(config, client.Options{})
	must(err)
	options := ctrl.Options{}
	options.Metrics.BindAddress = "0"
	mgr, err := ctrl.NewManager(config, options)
	must(err)
	must((&controller.GuestbookReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr))
	ctx, cancel := context.WithCancel(context.Background())
	go func() { must(mgr.Start(ctx)) }()

	code := m.Run()
	cancel()
	must(shared.Stop())
	os.Exit(code)
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

func TestGreetings(t *testing.T) {
	for _, name := range []string{"first", "second"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			book := &v1.Guestbook{ObjectMeta: named(name), Spec: v1.Page{Greeting: name}}
			require.NoError(t, admin.Create(t.Context(), book))
			require.Eventually(t, func() bool {
				return admin.Get(t.Context(), client.ObjectKeyFromObject(book), book) == nil && book.Status.Greeting == name
			}, 5*time.Second, 100*time.Millisecond)
		})
	}
}

func TestASecondEnvironmentIsAnotherCluster(t *testing.T) {
	second := &envtest.Environment{}
	second.ControlPlane.GetAPIServer().Configure().Set("feature-gates", "InPlacePodVerticalScaling=true")
	_, err := second.Start()
	require.NoError(t, err)
	config, err := clientcmd.RESTConfigFromKubeConfig(second.KubeConfig)
	require.NoError(t, err)
	secrets := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("default")

	watch, err := secrets.Watch(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	secret, err := secrets.Create(t.Context(), &corev1.Secret{ObjectMeta: named("apart")}, metav1.CreateOptions{})
	require.NoError(t, err)
	require.EqualValues(t, "ADDED", (<-watch.ResultChan()).Type)
	watch.Stop()
	require.True(t, apierrors.IsNotFound(admin.Get(t.Context(), client.ObjectKeyFromObject(secret), secret)))

	require.NoError(t, second.Stop())
	_, err = secrets.Get(t.Context(), "apart", metav1.GetOptions{})
	require.ErrorContains(t, err, "connection refused")
}

func TestAUserMayDoWhatRolesGrant(t *testing.T) {
	user, err := shared.AddUser(envtest.User{Name: "reader"}, nil)
	require.NoError(t, err)
	list := func() error {
		_, err := kubernetes.NewForConfigOrDie(user.Config()).CoreV1().Pods("default").List(t.Context(), metav1.ListOptions{})
		return err
	}
	require.ErrorContains(t, list(), `User "reader" cannot list`)
	require.NoError(t, admin.Create(t.Context(), &rbacv1.Role{
		ObjectMeta: named("read"), Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list"}}},
	}))
	require.NoError(t, admin.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: named("read"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "read"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "reader"}},
	}))
	require.Eventually(t, func() bool { return list() == nil }, 5*time.Second, 100*time.Millisecond)
}

func TestAFakeService(t *testing.T) {
	fake := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(2 * time.Second)
		fmt.Fprint(w, "late")
	}))
	defer fake.Close()
	response, err := fake.Client().Get(fake.URL)
	require.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	require.Equal(t, "late", string(body))
}

func TestAChildProcess(t *testing.T) {
	out, err := exec.Command("echo", "heard").Output()
	require.NoError(t, err)
	require.Equal(t, "heard\n", string(out))
}

// TestHabit has the habit that a variable names.
func TestHabit(t *testing.T) {
	switch os.Getenv("GUESTBOOK_HABIT") {
	case "sleep":
		time.Sleep(2 * time.Hour)
	case "pipe":
		r, w, err := os.Pipe()
		require.NoError(t, err)
		time.AfterFunc(time.Second, func() { w.Close() })
		_, _ = io.ReadAll(r)
	case "note":
		require.NoError(t, os.WriteFile(os.Getenv("GUESTBOOK_NOTE"), nil, 0o600))
	case "call":
		_, err := http.Get(os.Getenv("GUESTBOOK_SERVICE"))
		require.NoError(t, err)
	case "collect":
		owner := &corev1.Secret{ObjectMeta: named("owner")}
		child := &corev1.Secret{ObjectMeta: named("child")}
		require.NoError(t, admin.Create(t.Context(), owner))
		require.NoError(t, ctrl.SetControllerReference(owner, child, scheme.Scheme))
		require.NoError(t, admin.Create(t.Context(), child))
		require.NoError(t, admin.Delete(t.Context(), owner))
		time.Sleep(time.Minute)
		require.True(t, apierrors.IsNotFound(admin.Get(t.Context(), client.ObjectKeyFromObject(child), child)))
	}
}
