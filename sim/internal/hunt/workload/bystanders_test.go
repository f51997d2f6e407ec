package workload

import (
	"strings"
	"testing"

	"github.com/reconsim/reconsim/internal/shape"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestEachBystanderFitsItsKind(t *testing.T) {
	for kind, fields := range plainest {
		version, _, _ := strings.Cut(strings.TrimPrefix(fields, "apiVersion: "), ",")
		group, _, _ := strings.Cut(strings.TrimSuffix(version, "v1"), "/")
		all := (&Given{}).Bystanders([]trace.Ref{{Group: group, Kind: kind}})
		if len(all) != 1 {
			t.Fatalf("%s: got %d workloads", kind, len(all))
		}
		if _, err := step.Fit(all[0].Steps, &shape.Kinds{}); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
	}
}
