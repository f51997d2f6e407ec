package kuberay_test

import (
	"errors"

	configv1 "github.com/ray-project/kuberay/ray-operator/apis/config/v1alpha1"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray"
	webhooks "github.com/ray-project/kuberay/ray-operator/pkg/webhooks/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/sim"
)

// wire returns the RayCluster controller as the operator's main.go sets it up. source is the folder of its module.
func wire(source string) (sim.Config, error) {
	scheme := runtime.NewScheme()
	return sim.Config{
		Scheme:    scheme,
		CRDs:      []string{source + "/config/crd/bases/ray.io_rayclusters.yaml"},
		Webhooks:  []string{source + "/config/webhook/manifests.yaml"},
		RBAC:      []string{source + "/config/rbac/role.yaml"},
		Operators: []sim.Operator{sim.Manager("kuberay", setup)},
	}, errors.Join(clientgoscheme.AddToScheme(scheme), rayv1.AddToScheme(scheme))
}

func setup(mgr ctrl.Manager) error {
	return errors.Join(
		ray.NewReconciler(mgr, ray.RayClusterReconcilerOptions{}).SetupWithManager(mgr, 1),
		webhooks.SetupRayClusterWebhookWithManager(mgr, configv1.Configuration{}),
		webhooks.SetupPodWebhookWithManager(mgr),
		webhooks.SetupPodBindingWebhookWithManager(mgr, configv1.Configuration{}),
	)
}
