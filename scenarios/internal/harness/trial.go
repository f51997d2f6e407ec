package harness

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim"
)

var errTrialOver = errors.New("the trial is over")

// try starts the operator in an idle cluster, and then offers the cluster each sample.
// What is wrong with an operator that does start is left for the campaign to tell.
func try(ctx context.Context, config sim.Config) *deployed.TrialResult {
	if program.Trial.Leaves {
		legacy, err := deployed.Leave(ctx, config, program.Trial.Samples)
		if err != nil {
			return &deployed.TrialResult{Error: err.Error()}
		}
		return &deployed.TrialResult{Legacy: legacy}
	}
	if len(program.Trial.Rehearse) > 0 {
		rehearsals, err := deployed.Rehearse(ctx, config, program.Trial.Rehearse)
		if err != nil {
			return &deployed.TrialResult{Error: err.Error()}
		}
		return &deployed.TrialResult{Rehearsals: rehearsals}
	}
	result := offer(ctx, config)
	if result.Cut && result.Error == "" {
		result.Fails = true
		// An operator may well go on after one of these.
		config.Ignore = append(slices.Clip(config.Ignore), sim.Ignore{Check: "forbidden"}, sim.Ignore{Check: "panic"}, sim.Ignore{Check: "cache-mutation"})
		if again := offer(ctx, config); !again.Cut {
			again.Fails = true
			return again
		}
	}
	return result
}

func offer(ctx context.Context, config sim.Config) *deployed.TrialResult {
	result := &deployed.TrialResult{Refused: map[string]string{}, Cut: true}
	var mu sync.Mutex
	var offering bool
	program.Listed = func(listing deployed.Listing) {
		mu.Lock()
		defer mu.Unlock()
		if !slices.Contains(result.Listed, listing) {
			result.Listed = append(result.Listed, listing)
		}
	}
	program.Homeless = func(namespace string) {
		mu.Lock()
		defer mu.Unlock()
		if !offering && !slices.Contains(result.Homeless, namespace) {
			result.Homeless = append(result.Homeless, namespace)
		}
	}
	config.Runs, config.Seed, config.Faults, config.FailFast = 1, 1, sim.NoFaults(), true
	_, err := sim.Explore(ctx, config, sim.Settle(), sim.Do("offer the samples", func(ctx context.Context, c client.Client) error {
		mu.Lock()
		offering = true
		mu.Unlock()
		result.Homeless = slices.DeleteFunc(result.Homeless, func(name string) bool { return c.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{}) == nil })
		crds := &unstructured.UnstructuredList{}
		crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
		if err := c.List(ctx, crds); err != nil {
			return err
		}
		result.CRDs = crds.Items
		for _, sample := range program.Trial.Samples {
			err := c.Create(ctx, sample.DeepCopy(), client.FieldValidation("Strict"))
			if ctx.Err() != nil {
				return errTrialOver
			} else if err != nil && !apierrors.IsAlreadyExists(err) {
				result.Refused[deployed.Fingerprint(sample)] = err.Error()
			}
		}
		result.Cut = false
		return errTrialOver
	}))
	if err != nil && !errors.Is(err, errTrialOver) {
		result.Error = err.Error()
	}
	return result
}
