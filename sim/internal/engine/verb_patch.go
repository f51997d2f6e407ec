package engine

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// A GoneError is that of an edit whose object has been deleted.
type GoneError struct{ deletion *trace.Change }

func (e GoneError) Error() string {
	return fmt.Sprintf("%s is gone, since %s has deleted it", e.deletion.Object, e.deletion.By.Name)
}

// patchVerb sends a JSON merge patch, once its target exists.
func patchVerb() verb {
	return requestVerb(func(r *run, s *step.Step, t target) (*apiserver.Request, error) {
		if t.live != nil {
			return world.NewRequest("patch", t.served, t.Ref, string(types.MergePatchType), json.RawMessage(s.Patch)), nil
		}
		if deletion := trace.DeletionOf(t.Ref, r.Ledger.History); deletion != nil {
			return nil, GoneError{deletion}
		}
		return nil, fmt.Errorf("%s never came to exist; apply it first, or check its name and namespace", t.Ref)
	})
}
