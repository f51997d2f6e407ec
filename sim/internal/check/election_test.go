package check

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestOnlyAPeerMayTakeAPodsPlace(t *testing.T) {
	o := &Outcome{}
	for name, owner := range map[string]types.UID{"db-0": "db", "db-1": "db", "proxy-0": "proxy"} {
		o.History = append(o.History, &trace.Change{Object: trace.Ref{Kind: "Pod", Name: name}, New: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{{UID: owner, Controller: ptr.To(true)}}},
			Status:     corev1.PodStatus{Phase: corev1.PodRunning},
		}})
	}
	for is, want := range map[any]bool{"db-1.db:5432": true, "proxy-0.db:5432": false, "db-2.db:5432": false, "db-1.db:80": false, nil: false} {
		if got := picksAnotherPod(o, []state.Difference{{Path: "status.primary", Was: "db-0.db:5432", Is: is}}); got != want {
			t.Errorf("%v: got %t", is, got)
		}
	}
}
