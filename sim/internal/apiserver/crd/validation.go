package crd

import (
	"context"
	"fmt"
	"slices"
	"sync"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A validator holds a schema's compiled checks.
type validator struct {
	*structure
	screen *screen
	// library is prepared for the first value that the screen does not pass.
	library func() schemaValidators
	rules   *cel.Validator // nil if the schema has none
}

type schemaValidators struct{ object, status validation.SchemaValidator }

func newValidator(s *structure) *validator {
	return &validator{
		structure: s, screen: newScreen(s.Structural), library: sync.OnceValue(s.newSchemaValidators),
		rules: cel.NewValidator(s.Structural, true, celconfig.PerCallLimit),
	}
}

func (s *structure) newSchemaValidators() schemaValidators {
	object, schema, err := validation.NewSchemaValidator(s.props())
	must(err)
	v := schemaValidators{object: object}
	if status, ok := schema.Properties["status"]; ok {
		v.status = validation.NewSchemaValidatorFromOpenAPI(&status)
	}
	return v
}

func (v *Version) validateCreate(obj kinds.Object) field.ErrorList {
	if errs := v.validateKind(obj); errs != nil {
		return errs
	}
	check, now := v.validator(), content(obj)
	errs := slices.Concat(v.validateScaleSpec(now), v.validateScaleStatus(now), check.embedded(now))
	if !check.screen.passes(now) {
		errs = slices.Concat(errs, validation.ValidateCustomResource(nil, now, check.library().object), check.lists(now, nil))
	}
	return check.withRules(errs, now, nil)
}

func (v *Version) validateUpdate(obj, old kinds.Object) field.ErrorList {
	if errs := v.validateKind(obj); errs != nil {
		return errs
	}
	check, now, before := v.validator(), content(obj), content(old)
	pair := check.correlate(now, before)
	errs := slices.Concat(v.validateScaleSpec(now), v.validateScaleStatus(now), check.embedded(now))
	if !check.screen.passes(now) {
		errs = slices.Concat(errs, validation.ValidateCustomResourceUpdate(nil, now, before, check.library().object, validation.WithRatcheting(pair)), check.lists(now, before))
	}
	return check.withRules(errs, now, before, cel.WithRatcheting(pair))
}

func (v *Version) validateStatus(obj, old kinds.Object) field.ErrorList {
	check, now, before := v.validator(), content(obj), content(old)
	pair, errs := check.correlate(now, before), v.validateScaleStatus(now)
	if status, ok := now["status"]; ok && !check.screen.inner().properties["status"].passes(status) {
		invalid := validation.ValidateCustomResourceUpdate(field.NewPath("status"), status, before["status"], check.library().status, validation.WithRatcheting(pair.Key("status")))
		errs = slices.Concat(errs, invalid, check.lists(now, before))
	}
	return check.withRules(errs, now, before, cel.WithRatcheting(pair))
}

func (v *Version) validateKind(obj kinds.Object) field.ErrorList {
	if kind := content(obj)["kind"]; kind != v.Kind.GVK.Kind {
		return field.ErrorList{field.Invalid(field.NewPath("kind"), kind, "must be "+v.Kind.GVK.Kind)}
	}
	return nil
}

// correlate pairs each value with its predecessor, so that what an update leaves alone may stay invalid.
func (v *validator) correlate(now, before map[string]any) *common.CorrelatedObject {
	return common.NewCorrelatedObject(now, before, &model.Structural{Structural: v.Structural})
}

// lists finds duplicates in sets and keyed lists, unless the object had some before.
func (v *validator) lists(now, before map[string]any) field.ErrorList {
	errs := listtype.ValidateListSetsAndMaps(nil, v.Structural, now)
	if len(errs) > 0 && before != nil && len(listtype.ValidateListSetsAndMaps(nil, v.Structural, before)) > 0 {
		return nil
	}
	return errs
}

// embedded validates the metadata of embedded objects, with a function that gained a context in k8s.io v0.37.
func (v *validator) embedded(now map[string]any) field.ErrorList {
	if !v.embeds {
		return nil
	}
	switch validate := any(objectmeta.Validate).(type) {
	case func(*field.Path, any, *structuralschema.Structural, bool) field.ErrorList:
		return validate(nil, now, v.Structural, false)
	case func(context.Context, *field.Path, any, *structuralschema.Structural, bool) field.ErrorList:
		return validate(context.Background(), nil, now, v.Structural, false)
	default:
		panic(fmt.Sprintf("objectmeta.Validate has the unknown signature %T", validate))
	}
}

// withRules adds the verdict of the CEL rules, which run only on an object of the right shape and size.
func (v *validator) withRules(errs field.ErrorList, now, before any, options ...cel.Option) field.ErrorList {
	if v.rules == nil {
		return errs
	}
	if slices.ContainsFunc(errs, blocksRules) {
		return append(errs, field.Invalid(nil, nil, "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation"))
	}
	broken, _ := v.rules.Validate(context.Background(), nil, v.Structural, now, before, celconfig.RuntimeCELCostBudget, options...)
	return append(errs, broken...)
}

func blocksRules(err *field.Error) bool {
	blocking := []field.ErrorType{field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid}
	return slices.Contains(blocking, err.Type)
}
