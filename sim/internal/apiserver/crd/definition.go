package crd

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/utils/lru"

	"github.com/reconsim/reconsim/sim/internal/apiserver/openapi"
	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
)

// CRD is short for the one version of CustomResourceDefinition that is served.
type CRD = apiextensionsv1.CustomResourceDefinition

var definitions, converted = lru.New(remembered), lru.New(remembered)

// A Definition is a valid CRD, made ready to serve.
type Definition struct {
	Name     string
	ListKind string
	// Versions has the unserved ones too, the most preferred first.
	Versions []*Version
	Storage  *Version
	// Webhook is nil if versions differ only in their apiVersion.
	Webhook *apiextensionsv1.WebhookConversion
	Schema  ownership.Schema
}

// Define returns the definition of a valid CRD under its accepted names, and the same one for equal CRDs.
func Define(c *CRD) *Definition {
	spec := c.Spec
	spec.Names = c.Status.AcceptedNames
	// Many operators write a new certificate into the conversion at each start, and the versions need not be compiled again for that.
	bare := spec
	bare.Conversion = nil
	compiled := remember(definitions, digest(outline(bare)), func() *Definition { return newDefinition(c.Name, &bare) })
	if spec.Conversion == nil || spec.Conversion.Strategy != apiextensionsv1.WebhookConverter {
		return compiled
	}
	return remember(converted, digest(outline(spec)), func() *Definition {
		d := *compiled
		d.Webhook = spec.Conversion.Webhook
		return &d
	})
}

func newDefinition(name string, spec *apiextensionsv1.CustomResourceDefinitionSpec) *Definition {
	d := &Definition{Name: name, ListKind: spec.Names.ListKind}
	for i := range spec.Versions {
		v := newVersion(spec, &spec.Versions[i])
		d.Versions = append(d.Versions, v)
		if spec.Versions[i].Storage {
			d.Storage = v
		}
	}
	slices.SortStableFunc(d.Versions, func(a, b *Version) int {
		return version.CompareKubeAwareVersionStrings(b.Kind.GVK.Version, a.Kind.GVK.Version)
	})
	d.Schema = ownership.ModelSchema(spec.PreserveUnknownFields, func(models openapi.Models) {
		for _, v := range d.Versions {
			v.AddModel(models)
		}
	})
	return d
}

// GroupResource returns the resource that a CRD defines.
func GroupResource(c *CRD) schema.GroupResource {
	return schema.GroupResource{Group: c.Spec.Group, Resource: c.Spec.Names.Plural}
}
