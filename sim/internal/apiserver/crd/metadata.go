package crd

import (
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
)

// coerceMetadata reduces an object's metadata to what an ObjectMeta holds.
func coerceMetadata(content map[string]any) (unknown []string, err error) {
	if isObject(content["metadata"], isMetadataField) {
		return nil, nil
	}
	return roundTripMetadata(content)
}

func roundTripMetadata(content map[string]any) (unknown []string, err error) {
	meta, found, unknown, err := objectmeta.GetObjectMetaWithOptions(content, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil || !found {
		return nil, err
	}
	return unknown, objectmeta.SetObjectMeta(content, meta)
}

// isMetadataField says whether a field is sure to come through roundTripMetadata as it is.
func isMetadataField(name string, value any) bool {
	switch name {
	case "name", "generateName", "namespace", "uid", "resourceVersion":
		return isText(value)
	case "generation":
		generation, _ := value.(int64)
		return generation != 0
	case "deletionGracePeriodSeconds":
		return is[int64](value)
	case "creationTimestamp", "deletionTimestamp":
		return isTime(value)
	case "labels", "annotations":
		return isObject(value, func(_ string, value any) bool { return is[string](value) })
	case "finalizers":
		return isList(value, is[string])
	case "ownerReferences":
		return isList(value, isOwner)
	case "managedFields":
		return isList(value, func(entry any) bool { return isObject(entry, isEntryField) })
	}
	return false
}

func isOwner(value any) bool {
	const always = 4
	texts := 0
	return isObject(value, func(name string, value any) bool {
		switch name {
		case "apiVersion", "kind", "name", "uid":
			texts++
			return is[string](value)
		case "controller", "blockOwnerDeletion":
			return is[bool](value)
		}
		return false
	}) && texts == always
}

func isEntryField(name string, value any) bool {
	switch name {
	case "manager", "operation", "apiVersion", "fieldsType", "subresource":
		return isText(value)
	case "time":
		return isTime(value)
	}
	return name == "fieldsV1" && is[map[string]any](value)
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func isText(value any) bool {
	text, _ := value.(string)
	return text != ""
}

// isTime wants whole seconds in UTC.
func isTime(value any) bool {
	text, _ := value.(string)
	parsed, err := time.Parse(time.RFC3339, text)
	return err == nil && !parsed.IsZero() && len(text) == len("2006-01-02T15:04:05Z") && text[len(text)-1] == 'Z'
}

// isObject wants at least one field, since an empty object is left out.
func isObject(value any, accept func(name string, value any) bool) bool {
	object, _ := value.(map[string]any)
	for name, field := range object {
		if !accept(name, field) {
			return false
		}
	}
	return len(object) > 0
}

func isList(value any, accept func(item any) bool) bool {
	list, _ := value.([]any)
	for _, item := range list {
		if !accept(item) {
			return false
		}
	}
	return len(list) > 0
}
