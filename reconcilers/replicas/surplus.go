package replicas

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// NoSurplus is the controller's promise, which holds at every moment: no pool
// has more active Pods than it asked for. A pool that is scaling down is judged
// by the size that it had when its Pods were created.
func NoSurplus(ctx context.Context, cluster client.Reader) error {
	var pods corev1.PodList
	if err := cluster.List(ctx, &pods, client.HasLabels{poolLabel}); err != nil {
		return err
	}
	for _, pool := range countByPool(pods.Items) {
		if pool.have > pool.asked {
			return fmt.Errorf("WorkerPool %s has %d Pods, but asked for %d", pool.name, pool.have, pool.asked)
		}
	}
	return nil
}

type podCount struct {
	name        types.NamespacedName
	have, asked int
}

func countByPool(pods []corev1.Pod) (counts []*podCount) {
	byUID := map[types.UID]*podCount{}
	for i := range pods {
		pod := &pods[i]
		owner := metav1.GetControllerOf(pod)
		asked, err := strconv.Atoi(pod.Annotations[desiredAnnotation])
		if owner == nil || err != nil || !isActive(pod) {
			continue
		}
		count := byUID[owner.UID]
		if count == nil {
			count = &podCount{name: types.NamespacedName{Namespace: pod.Namespace, Name: owner.Name}}
			byUID[owner.UID], counts = count, append(counts, count)
		}
		count.have, count.asked = count.have+1, max(count.asked, asked)
	}
	return counts
}
