package check

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An Ignore is a rule that holds back failures. sim.Ignore documents its fields.
type Ignore struct {
	Check     string
	Kind      string
	Namespace string
	Name      string
	Field     string
}

// Rules are all the ignore rules of a campaign.
type Rules []Ignore

// Validate says what is wrong with the rule.
func (rule Ignore) Validate() error {
	if rule == (Ignore{}) {
		return errors.New("the rule is empty, and would ignore everything; name a check, an object or a field")
	}
	if rule.Check != "" && !slices.Contains(namesOf(func(*Check) bool { return true }), Name(rule.Check)) {
		return fmt.Errorf("there is no check %q; use one of %v", rule.Check, Names())
	}
	for _, pattern := range []string{rule.Namespace, rule.Name} {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q is not a name with * for a wildcard: %w", pattern, err)
		}
	}
	return nil
}

// Cover reports whether a rule holds back the check for this field of this object.
func (rules Rules) Cover(check Name, object trace.Ref, field string) bool {
	return slices.ContainsFunc(rules, func(rule Ignore) bool {
		return (rule.Check == "" || Name(rule.Check) == check) &&
			// A failing key of a controller has a name but no kind.
			(rule.Kind == "" || strings.EqualFold(rule.Kind, object.Kind) || object.Kind == "" && object.Name != "" && rule.Name != "") &&
			object.NamespaceMatches(rule.Namespace) && object.NameMatches(rule.Name) &&
			(rule.Field == "" || state.Within(field, strings.TrimPrefix(rule.Field, ".")))
	})
}

// Hide reports whether a rule holds back the failure.
func (rules Rules) Hide(f *Failure) bool { return rules.Cover(f.Check, f.Object, f.Field) }

func (rules Rules) sift(check Name, differences []state.Difference) []state.Difference {
	return slices.DeleteFunc(differences, func(d state.Difference) bool { return rules.Cover(check, d.Object, d.Path) })
}

// Accepting returns the narrowest rule that holds back failures like f, on any object of its kind.
func Accepting(f *Failure) Ignore {
	return Ignore{Check: string(f.Check), Kind: f.Object.Kind, Field: f.Field}
}

// GoString returns the rule as an item of Config.Ignore.
func (rule Ignore) GoString() string {
	var parts []string
	for _, part := range [][2]string{{"Check", rule.Check}, {"Kind", rule.Kind}, {"Namespace", rule.Namespace}, {"Name", rule.Name}, {"Field", rule.Field}} {
		if part[1] != "" {
			parts = append(parts, fmt.Sprintf("%s: %q", part[0], part[1]))
		}
	}
	return "sim.Ignore{" + strings.Join(parts, ", ") + "}"
}
