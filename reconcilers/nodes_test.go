package reconcilers_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/replicas"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/sim"
)

func TestExamplesWithstandNodeFaultsWithEveryBuiltin(t *testing.T) {
	for _, c := range []correct{
		{"webapp", sim.Manager("webapp", webapp.Setup), scaled(&apis.WebApp{ObjectMeta: demo})},
		{"replicas", sim.Process("replicas", replicas.Run), scaled(&apis.WorkerPool{ObjectMeta: demo})},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := configFor(c.operator)
			config.EnableBuiltins = []string{"all"}
			withstands(t, config, c.steps, "node-loss")
			withstands(t, config, c.steps, "node-drain")
		})
	}
}

func TestClusterWithEveryBuiltinComesToRest(t *testing.T) {
	const pod = `{metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: v1}]`
	var all []sim.Step
	for _, text := range []string{
		`{apiVersion: v1, kind: ResourceQuota, metadata: {name: web}, spec: {hard: {pods: 10}}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}}`,
		`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: ` + pod + `}},
			volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`,
		`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
			spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}}}`,
		`{apiVersion: batch/v1, kind: CronJob, metadata: {name: tick}, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: ` + pod + `, restartPolicy: Never}}}}}}`,
	} {
		obj := &unstructured.Unstructured{}
		NewWithT(t).Expect(yaml.Unmarshal([]byte(text), obj)).To(Succeed())
		all = append(all, sim.Apply(obj))
	}
	config := configFor(sim.Manager("webapp", webapp.Setup))
	config.EnableBuiltins, config.Faults = []string{"all"}, sim.OnlyFaults("node-loss", "node-drain", "pod-failure")
	passes(t, config, append(all, settle, sim.Advance(5*time.Minute), sim.Do("count the Jobs", func(ctx context.Context, c client.Client) error {
		var jobs batchv1.JobList
		if err := c.List(ctx, &jobs); err != nil || len(jobs.Items) >= 3 {
			return err
		}
		return fmt.Errorf("five minutes have left %d Jobs", len(jobs.Items))
	})))
}
