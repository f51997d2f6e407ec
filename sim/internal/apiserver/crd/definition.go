package crd

import (
	"crypto/sha256"
	"fmt"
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

// remembered bounds the caches of a process whose CRDs keep changing.
const remembered = 512

var definitions = lru.New(remembered)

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
	key := digest(&spec)
	if known, ok := definitions.Get(key); ok {
		return known.(*Definition)
	}
	d := newDefinition(c.Name, &spec)
	definitions.Add(key, d)
	return d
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
	if spec.Conversion != nil && spec.Conversion.Strategy == apiextensionsv1.WebhookConverter {
		d.Webhook = spec.Conversion.Webhook
	}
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

func digest(message interface{ Marshal() ([]byte, error) }) [sha256.Size]byte {
	data, err := message.Marshal()
	if err != nil {
		panic(fmt.Sprintf("encoding %#v: %v", message, err))
	}
	return sha256.Sum256(data)
}
