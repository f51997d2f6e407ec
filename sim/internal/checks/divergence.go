package checks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Diverges returns how the end state differs where all undisturbed runs agree, or nil.
func (y *Yardstick) Diverges(o *Outcome, rules Rules) *Failure {
	differences := slices.DeleteFunc(y.consensus.Compare(o.End), func(d state.Difference) bool {
		return y.paced.covers(d) || o.Paced.covers(d)
	})
	if differences = rules.sift(Divergence, differences); len(differences) == 0 {
		return nil
	}
	remarks := slices.DeleteFunc(slices.Clone(differences), func(d state.Difference) bool { return !tellsHistory(d, differences) })
	if len(remarks) == len(differences) {
		d := remarks[0]
		return &Failure{
			Check: Divergence, Cause: d.Object.Kind + " history", Object: d.Object, Field: d.Path, Warning: true, Diff: state.Render(remarks),
			Message: fmt.Sprintf("%s of %s tells how it got to its end state, which depends on timing and faults", d.Path, d.Object),
		}
	}
	differences = slices.DeleteFunc(differences, func(d state.Difference) bool {
		return slices.ContainsFunc(remarks, func(remark state.Difference) bool { return remark.Object == d.Object && remark.Path == d.Path })
	})
	d := mostTelling(differences)
	if i := slices.IndexFunc(differences, func(d state.Difference) bool { return d.Path == "" }); i >= 0 {
		d = differences[i] // A whole object says more than a field.
	}
	f := &Failure{
		Check: Divergence, Cause: d.Object.Kind, Object: d.Object, Field: d.Path,
		Message: divergenceMessage(d), Diff: state.Render(differences),
		ValuesOnly: !slices.ContainsFunc(differences, func(d state.Difference) bool { return d.Path == "" || d.Was == nil || d.Is == nil }),
	}
	if swapped(differences) {
		return f.AsOrderOnly()
	}
	return f
}

var (
	conditionField = regexp.MustCompile(`^(.*[cC]onditions\[[^\]]+\])\.(\w+)$`)
	goodWhenTrue   = regexp.MustCompile(`\[(Ready|Available|Synced|Healthy|Succeeded|Reconciled)\]$`)
)

// tellsHistory reports whether a difference is in how a condition came about: in
// its reason or message, or in a false one being there at all, unless its being
// false is what tells of trouble. So is whether a status notes the time of something.
func tellsHistory(d state.Difference, all []state.Difference) bool {
	match := conditionField.FindStringSubmatch(d.Path)
	if match == nil {
		absentOrTime := func(value any) bool { return value == nil || value == state.MaskedTime }
		return strings.HasPrefix(d.Path, "status.") && absentOrTime(d.Was) && absentOrTime(d.Is)
	}
	return !slices.ContainsFunc(all, func(status state.Difference) bool {
		absentOrFalse := func(value any) bool { return value == nil || value == "False" }
		return status.Object == d.Object && status.Path == match[1]+".status" &&
			(!absentOrFalse(status.Was) || !absentOrFalse(status.Is) || goodWhenTrue.MatchString(match[1]))
	})
}

// AsOrderOnly turns a divergence into the warning that only the order of work brought it about.
func (f *Failure) AsOrderOnly() *Failure {
	warning := *f
	warning.Warning = true
	warning.Message = fmt.Sprintf("%s of %s depends on the order in which the work is done", f.Field, f.Object)
	return &warning
}

func divergenceMessage(d state.Difference) string {
	switch {
	case d.Path != "":
		return fmt.Sprintf("%s ends with %s %s, but with %s in every undisturbed run", d.Object, d.Path, d.Show(d.Is), d.Show(d.Was))
	case d.Was == nil:
		return fmt.Sprintf("%s is left at the end, and no undisturbed run leaves it", d.Object)
	case d.Is == nil:
		return fmt.Sprintf("%s is missing at the end, though every undisturbed run has it", d.Object)
	default:
		return fmt.Sprintf("the end state has %v × %s, but every undisturbed run has %v", d.Is, d.Object, d.Was)
	}
}

// swapped reports whether objects have only traded values among themselves, as
// when two are given each other's address.
func swapped(differences []state.Difference) bool {
	balance := map[string]int{}
	for _, d := range differences {
		if d.Path == "" {
			return false
		}
		balance[fmt.Sprint(d.Object.Kind, " ", d.Path, " ", d.Was)]++
		balance[fmt.Sprint(d.Object.Kind, " ", d.Path, " ", d.Is)]--
	}
	for _, count := range balance {
		if count != 0 {
			return false
		}
	}
	return true
}

// Leaks returns a failure for each external resource whose owner is gone.
func Leaks(externals state.Snapshot, exists func(trace.Ref) bool) []*Failure {
	var failures []*Failure
	for _, o := range externals {
		if o.Owner.Name != "" && !exists(o.Owner) {
			failures = append(failures, &Failure{
				Check: Divergence, Cause: "leaked " + o.Ref.Kind, Object: o.Ref,
				Message: fmt.Sprintf("%s is leaked outside the cluster: %s, for which it was made, is gone", o.Ref, o.Owner),
				Diff:    state.Render([]state.Difference{{Object: o.Ref, Is: 1}}),
			})
		}
	}
	return failures
}
