// Package crd gives custom kinds their rules, and holds the rules of the CustomResourceDefinition
// kind itself.
//
// A [Definition] turns one CRD into a [kinds.Kind] for each version, so that the API server treats
// custom and built-in kinds alike. Pruning, defaulting, OpenAPI validation, CEL and ratcheting are
// those of apiextensions-apiserver. Definitions are immutable and shared by every cluster of the
// process, and each costly part is prepared when a request first needs it.
package crd
