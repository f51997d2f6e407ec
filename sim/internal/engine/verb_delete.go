package engine

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// deleteVerb deletes its target, if that is there.
func deleteVerb() verb {
	return requestVerb(func(_ *run, s *step.Step, t target) (*apiserver.Request, error) {
		return world.NewRequest("delete", t.served, t.Ref, runtime.ContentTypeJSON, &s.Options), nil
	})
}
