package check

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/lastwrite"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Invariant fails when one of the user's does, after any write.
const Invariant Name = "invariant"

var invariant = &Check{Name: Invariant, Stored: func(v *View, written trace.Ref) (failures []*Failure) {
	for i, holds := range v.Invariants {
		holdsNow := func(ctx context.Context, cluster client.Reader) error {
			return holds(lastwrite.With(ctx, lastwrite.Object(written)), cluster)
		}
		if err := v.Ask(Invariant, fmt.Sprintf("invariant %d", i+1), holdsNow); err != nil {
			failures = append(failures, &Failure{
				Check: Invariant, Cause: fmt.Sprint(i + 1), Reason: phrase.Gist(err.Error()), Message: err.Error(), Object: written, OfUser: true,
			})
		}
	}
	return failures
}}
