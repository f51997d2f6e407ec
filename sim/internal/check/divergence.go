package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/state"
)

// Divergence fails when the end state differs where all undisturbed runs agree, and
// no order of the same steps reaches it without a fault.
const Divergence Name = "divergence"

var divergence = &Check{Name: Divergence, AtEnd: leaks, Judge: diverges}

func diverges(o *Outcome, lab Lab) []*Failure {
	base := lab.Baseline(o.Plan)
	var material []state.Difference
	y, failures := base.compare(o, lab, func(y *Yardstick) []*Failure {
		var remarks []state.Difference
		// A stranger who scales a StatefulSet up leaves a claim, whatever the operator then does.
		differences := slices.DeleteFunc(y.differences(o), func(d state.Difference) bool { return len(o.Intrusions) > 0 && isKeptClaim(o, d) })
		material, remarks = splitRemarks(lab.Rules().sift(Divergence, differences))
		return appendOne(nil, describeDivergence(material, remarks))
	})
	if len(material) == 0 {
		return failures
	}
	f := failures[0]
	f.Question = picksAnotherPod(o, material)
	if f.Entries = o.End.Entries; !f.Warning && base.reachedInSomeOrder(o, material, y, lab) {
		return []*Failure{orderOnly(f)}
	}
	return failures
}

func splitRemarks(differences []state.Difference) (material, remarks []state.Difference) {
	for _, d := range differences {
		if tellsHistory(d, differences) {
			remarks = append(remarks, d)
		} else {
			material = append(material, d)
		}
	}
	return material, remarks
}

func describeDivergence(material, remarks []state.Difference) *Failure {
	if len(material) == 0 && len(remarks) == 0 {
		return nil
	}
	if len(material) == 0 {
		d := remarks[0]
		return &Failure{
			Check: Divergence, Cause: d.Object.Kind + " history", Object: d.Object, Field: d.Path, Warning: true, Diff: state.RenderSides("in every undisturbed run", "in this run", remarks),
			Message: fmt.Sprintf("%s of %s tells how it got to its end state, which depends on timing and faults", d.Path, d.Object),
		}
	}
	d := mostTelling(material)
	if i := slices.IndexFunc(material, isWhole); i >= 0 {
		d = material[i] // A whole object says more than a field.
	}
	f := &Failure{
		Check: Divergence, Cause: d.Object.Kind, Object: d.Object, Field: d.Path, Difference: d,
		Message: divergenceMessage(d), Diff: state.RenderSides("expected, as in every undisturbed run", "found in this run", material), Compared: true, MayHeal: true,
	}
	if swapped(material) {
		return orderOnly(f)
	}
	return f
}

func isWhole(d state.Difference) bool { return d.Path == "" }

// orderOnly turns a divergence into the warning that the order of work alone can bring it about.
func orderOnly(f *Failure) *Failure {
	warning := *f
	warning.Warning, warning.Message = true, fmt.Sprintf("%s of %s depends on the order in which the work is done", f.Field, f.Object)
	if f.Field == "" {
		warning.Message = fmt.Sprintf("whether %s exists in the end depends on the order in which the work is done", f.Object)
	}
	return &warning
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

func divergenceMessage(d state.Difference) string {
	switch {
	case d.Path != "" && d.Was == nil:
		return fmt.Sprintf("%s ends with %s %s, which no undisturbed run ends with", d.Object, d.Path, d.Show(d.Is))
	case d.Path != "" && d.Is == nil:
		return fmt.Sprintf("%s ends without %s, which is %s in every undisturbed run", d.Object, d.Path, d.Show(d.Was))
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

// leaks finds the external resources whose owner is gone. It needs no other run.
func leaks(v *View) (failures []*Failure) {
	for _, o := range v.Externals() {
		if o.Owner.Name != "" && !v.Exists(o.Owner) {
			failures = append(failures, &Failure{
				Check: Divergence, Cause: "leaked " + o.Ref.Kind, Object: o.Ref, MayHeal: true,
				Message: fmt.Sprintf("%s is leaked outside the cluster: %s, for which it was made, is gone", o.Ref, o.Owner),
				Diff:    state.RenderSides("expected", "found in this run", []state.Difference{{Object: o.Ref, Is: 1}}),
			})
		}
	}
	return failures
}
