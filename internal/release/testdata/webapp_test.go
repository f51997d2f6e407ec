package outside

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/sim"
)

func TestWebApp(t *testing.T) {
	app := &apis.WebApp{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
	sim.Test(t, sim.Config{
		Scheme: apis.NewScheme(),
		CRDs:   []string{apis.CRDs()},
		Operators: []sim.Operator{sim.Manager("webapp", func(mgr ctrl.Manager) error {
			return (&webapp.Reconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
		})},
	},
		sim.Apply(app),
		sim.Settle(),
		sim.Patch(app, `{"spec":{"replicas":5}}`),
		sim.Settle(),
		sim.Delete(app),
	)
}
