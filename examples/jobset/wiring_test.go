package jobset_test

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	jobsetv1 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	"sigs.k8s.io/jobset/pkg/controllers"
	"sigs.k8s.io/jobset/pkg/webhooks"

	"github.com/reconsim/reconsim/sim"
)

// wire returns the operator as its main.go sets it up. source is the folder of its module.
func wire(source string) (sim.Config, error) {
	scheme := runtime.NewScheme()
	return sim.Config{
		Scheme:    scheme,
		CRDs:      []string{source + "/config/components/crd/bases"},
		Webhooks:  []string{source + "/config/components/webhook/manifests.yaml"},
		RBAC:      []string{source + "/config/components/rbac/role.yaml"},
		Operators: []sim.Operator{sim.Manager("jobset", setup)},
	}, errors.Join(clientgoscheme.AddToScheme(scheme), jobsetv1.AddToScheme(scheme))
}

func setup(mgr ctrl.Manager) error {
	return errors.Join(
		controllers.SetupJobSetIndexes(context.Background(), mgr.GetFieldIndexer()),
		controllers.SetupPodIndexes(context.Background(), mgr.GetFieldIndexer()),
		controllers.NewJobSetReconciler(mgr.GetClient(), mgr.GetScheme(), mgr.GetEventRecorder("jobset")).SetupWithManager(mgr),
		controllers.NewPodReconciler(mgr.GetClient(), mgr.GetScheme(), mgr.GetEventRecorder("pod")).SetupWithManager(mgr),
		webhooks.Setup(mgr),
	)
}
