package apiserver

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// withStorageRules returns a view's kind with the rules of the kind that it is stored as,
// restated for the view's own Go type.
func withStorageRules(view *kinds.Kind) *kinds.Kind {
	k, v := *view, view.View
	storage := v.Storage
	k.ValidName, k.Deletion = storage.ValidName, storage.Deletion
	k.AllowCreateOnUpdate, k.AllowUnconditionalUpdate = storage.AllowCreateOnUpdate, storage.AllowUnconditionalUpdate
	k.PrepareCreate = func(obj kinds.Object) { editStored(view, obj, storage.PrepareCreate) }
	k.Validate = func(obj kinds.Object) field.ErrorList {
		return append(storage.Validate(v.ToStorage(obj)), view.Validate(obj)...)
	}
	k.Columns, k.Row = storage.Columns, func(obj kinds.Object) []any { return storage.Row(v.ToStorage(obj)) }
	k.Update, k.Subresources = viewRules(view, storage.Update), nil
	for _, rules := range storage.Subresources {
		k.Subresources = append(k.Subresources, viewRules(view, rules))
	}
	return &k
}

func viewRules(view *kinds.Kind, stored kinds.Rules) kinds.Rules {
	rules, toStorage := stored, view.View.ToStorage
	own, _ := view.RulesFor(stored.Subresource)
	rules.Prepare = func(obj, old kinds.Object) {
		editStored(view, obj, func(obj kinds.Object) { stored.Prepare(obj, toStorage(old)) })
	}
	rules.Validate = func(obj, old kinds.Object) field.ErrorList {
		return append(stored.Validate(toStorage(obj), toStorage(old)), own.Validate(obj, old)...)
	}
	return rules
}

func editStored(view *kinds.Kind, obj kinds.Object, edit func(kinds.Object)) {
	stored := view.View.ToStorage(obj)
	edit(stored)
	codec.Assign(obj, view.View.FromStorage(stored))
	obj.GetObjectKind().SetGroupVersionKind(view.GVK)
}
