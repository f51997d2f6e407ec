package check

import "fmt"

// SurplusCreate warns of an object that an operator creates and deletes again, and that undisturbed runs do without.
const SurplusCreate Name = "surplus-create"

var surplusCreate = &Check{Name: SurplusCreate, OnlyWarns: true, Judge: func(o *Outcome, lab Lab) (warnings []*Failure) {
	y := lab.Baseline(o.Plan).Yardstick
	for _, d := range o.Deletes {
		if y != nil && len(o.Intrusions) == 0 && d.ByOperator && y.isSurplus(d) && !y.deletedKinds[d.Object.Kind] {
			warnings = append(warnings, &Failure{
				Check: SurplusCreate, Cause: d.Object.Kind, Object: d.Object, Warning: true,
				Message: fmt.Sprintf("%s created and deleted again a %s that undisturbed runs do without", d.By, d.Object.Kind),
			})
		}
	}
	return warnings
}}
