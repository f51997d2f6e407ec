package checks

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Delete is the start of an object's deletion.
type Delete struct {
	Object     trace.Ref
	Version    uint64
	By         string
	ByOperator bool
	Generated  bool
	OwnerAlive bool
}

// DeleteOf returns the deletion that a change starts, if it does.
func DeleteOf(ledger *state.Ledger, c *trace.Change) (Delete, bool) {
	if c.Old == nil || c.Old.GetDeletionTimestamp() != nil || c.New != nil && c.New.GetDeletionTimestamp() == nil {
		return Delete{}, false
	}
	d := Delete{Object: c.Object, Version: c.Version, By: c.By.Name, ByOperator: c.By.Role == trace.ByOperator, Generated: c.Old.GetGenerateName() != ""}
	if reference := state.OwnerOf(c.Old); reference != nil {
		owner := ledger.ByUID(reference.UID)
		d.OwnerAlive = owner != nil && owner.Object.GetDeletionTimestamp() == nil
	}
	return d, true
}

func (y *Yardstick) wrongDeletes(o *Outcome, rules Rules) []*Failure {
	var failures []*Failure
	for _, d := range o.Deletes {
		if !d.ByOperator || o.Drifted {
			continue
		}
		if f := y.judgeDelete(d); f != nil && !rules.Hide(f) {
			failures = append(failures, f)
		}
	}
	return failures
}

func (y *Yardstick) judgeDelete(d Delete) *Failure {
	f := &Failure{Check: WrongDelete, Cause: d.Object.Kind, Object: d.Object, Version: d.Version}
	underLiveOwner, deleted := y.deleted[d.Object]
	switch {
	case d.Generated || y.created[d.Object] < 2:
		if y.deletedKinds[d.Object.Kind] {
			return nil
		}
		f.Check, f.Warning = SurplusCreate, true
		f.Message = fmt.Sprintf("%s created and deleted again a %s that undisturbed runs do without", d.By, d.Object.Kind)
	case !deleted:
		f.Message = fmt.Sprintf("%s deleted %s, which no undisturbed run ever deletes", d.By, d.Object)
	case d.OwnerAlive && !underLiveOwner:
		f.Message = fmt.Sprintf("%s deleted %s while its owner was alive, which no undisturbed run ever does", d.By, d.Object)
	default:
		return nil
	}
	return f
}
