package fault

import (
	"slices"
	"sort"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// tamper has a stranger delete a child, or edit any one field that the operator wrote in it.
var tamper = &Fault{
	Odds: schedule.Odds{Type: "tamper", OptIn: true, At: schedule.Idle, Draw: func(d *schedule.Dice) schedule.Departure {
		return schedule.Departure{Variant: d.OneOf(edit, edit, remove)}
	}},
	Strike: func(in *Injector, _ *world.Move, d *schedule.Departure) {
		tamperWith(in, d, in.Ledger.Live(isOperators))
	},
	Tell:      tellChange,
	Intrusion: trace.Tampering,
	Targets: func(live []*state.Record) (strikes []schedule.Departure) {
		children := slices.DeleteFunc(slices.Clone(live), func(r *state.Record) bool { return !isOperators(r) })
		for _, variant := range []string{remove, edit} {
			all := tamperings(children, variant)
			// The first edit that stays is the one that is told, and a label says the least.
			sort.SliceStable(all, func(i, j int) bool { return !all[i].isOfMetadata() && all[j].isOfMetadata() })
			for _, t := range all {
				strikes = append(strikes, schedule.Departure{Type: "tamper", Variant: variant, Target: t.name})
			}
		}
		return strikes
	},
	Placed: func(in *Injector, p *Placement) bool {
		d := p.Departure()
		if d.Variant = remove; p.Edits() {
			d.Variant = edit
		}
		return tamperWith(in, d, in.Ledger.Live(func(r *state.Record) bool { return isOperators(r) && p.Names(r.Ref) }))
	},
}

// isOperators includes what has no owner, as an object with no namespace or in another cannot have.
func isOperators(r *state.Record) bool {
	return r.Creator == trace.ByOperator && r.Object.GetDeletionTimestamp() == nil
}

// A tampering is one edit of a child, or with none its deletion.
type tampering struct {
	name   string
	object trace.Ref
	edit   *fieldEdit
}

func (t tampering) isOfMetadata() bool {
	return t.edit != nil && strings.Contains(t.edit.Path, "/metadata/")
}

func tamperings(children []*state.Record, variant string) (all []tampering) {
	for _, r := range children {
		name := stableName(r)
		if variant != edit {
			all = append(all, tampering{name, r.Ref, nil})
			continue
		}
		for _, e := range editsOf(r) {
			all = append(all, tampering{name + " " + e.Path, r.Ref, &e})
		}
	}
	// Of children with generated names, one stands for all.
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(t tampering) bool {
		again := seen[t.name]
		seen[t.name] = true
		return again
	})
}

// stableName is the same for an object in another run, even if its name is generated.
func stableName(r *state.Record) string {
	ref := r.Ref
	if prefix := r.Object.GetGenerateName(); prefix != "" {
		ref.Name = phrase.Gist(strings.TrimSuffix(prefix, "-")) + "-*"
	}
	return ref.String()
}

func tamperWith(in *Injector, d *schedule.Departure, children []*state.Record) bool {
	t, ok := pick(in, d, tamperings(children, d.Variant), func(t tampering) string { return t.name })
	switch {
	case !ok:
	case t.edit == nil:
		in.delete(d, t.object)
	default:
		in.send(d, t.object, func(served schema.GroupVersionResource) *apiserver.Request {
			return world.NewRequest("patch", served, t.object, string(types.JSONPatchType), []*fieldEdit{t.edit})
		})
	}
	return ok
}
