package crd

import (
	"crypto/sha256"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/lru"
)

// remembered bounds the caches of a process whose CRDs keep changing.
const remembered = 512

func remember[K comparable, V any](cache *lru.Cache, key K, compute func() V) V {
	if known, ok := cache.Get(key); ok {
		return known.(V)
	}
	value := compute()
	cache.Add(key, value)
	return value
}

func digest(message interface{ Marshal() ([]byte, error) }) [sha256.Size]byte {
	data, err := message.Marshal()
	if err != nil {
		panic(fmt.Sprintf("encoding %#v: %v", message, err))
	}
	return sha256.Sum256(data)
}

// A schema is nearly all of a CRD, and often a megabyte. So equal ones are one immutable value,
// whose digest is computed once. schemas finds that value by its digest, and digests the reverse.
var schemas, digests = lru.New(remembered), lru.New(remembered)

func shareSchemas(c *CRD) {
	c.Spec.Versions = slices.Clone(c.Spec.Versions)
	for i := range c.Spec.Versions {
		if v := &c.Spec.Versions[i]; v.Schema != nil {
			key := digestOfSchema(v.Schema)
			v.Schema = remember(schemas, key, func() *apiextensionsv1.CustomResourceValidation { return v.Schema })
			digests.Add(v.Schema, key)
		}
	}
}

func digestOfSchema(s *apiextensionsv1.CustomResourceValidation) [sha256.Size]byte {
	if known, ok := digests.Get(s); ok {
		return known.([sha256.Size]byte)
	}
	return digest(s)
}

// outline returns a spec in which each schema stands for itself by its digest.
func outline(spec apiextensionsv1.CustomResourceDefinitionSpec) *apiextensionsv1.CustomResourceDefinitionSpec {
	spec.Versions = slices.Clone(spec.Versions)
	for i := range spec.Versions {
		if v := &spec.Versions[i]; v.Schema != nil {
			key := digestOfSchema(v.Schema)
			v.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{ID: string(key[:])}}
		}
	}
	return &spec
}
