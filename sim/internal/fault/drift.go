package fault

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// drift deletes an object that an operator owns, or makes the edit that a person in a
// hurry would. The operator is expected to undo it.
var drift = &Fault{
	Odds: schedule.Odds{
		Type: "drift", OptIn: true, At: schedule.Start | schedule.Turn | schedule.Idle, Weight: 0.4,
		Draw: func(d *schedule.Dice) schedule.Departure { return schedule.Departure{Variant: d.Either("", edit)} },
	},
	Strike:    func(in *Injector, _ *world.Move, d *schedule.Departure) { driftOne(in, d, isChild) },
	Tell:      tellChange,
	Intrusion: trace.Drift,
	Placed: func(in *Injector, p *Placement) bool {
		d := p.Departure()
		if p.excused = p.Kind+p.Name == ""; p.Edits() {
			d.Variant = edit
		}
		return driftOne(in, d, func(r *state.Record) bool { return isChild(r) && p.Names(r.Ref) })
	},
}

// driftOne edits an object if that is asked for and it has something to edit, and else deletes it.
func driftOne(in *Injector, d *schedule.Departure, among func(*state.Record) bool) bool {
	record, ok := pick(in, d, in.Ledger.Live(among), nameOfRecord)
	if !ok {
		return false
	}
	if patch := hastyEdit(record); d.Variant == edit && patch != nil {
		in.send(d, record.Ref, func(served schema.GroupVersionResource) *apiserver.Request {
			return world.NewRequest("patch", served, record.Ref, string(types.MergePatchType), patch)
		})
	} else {
		in.delete(d, record.Ref)
	}
	return true
}

// hastyEdit returns a merge patch, or nil.
func hastyEdit(record *state.Record) state.Fields {
	fields := state.Content(record.Object)
	spec, _ := fields["spec"].(state.Fields)
	if replicas, ok := spec["replicas"].(int64); ok {
		return state.Fields{"spec": state.Fields{"replicas": replicas + 1}}
	}
	if data, ok := fields["data"].(state.Fields); ok && record.Ref.Kind == "ConfigMap" {
		return state.Fields{"data": state.Fields{slices.Min(slices.Collect(maps.Keys(data))): "edited by hand"}}
	}
	return nil
}
