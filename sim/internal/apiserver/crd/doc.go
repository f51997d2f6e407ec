// Package crd gives custom kinds their rules, and holds the rules of the CustomResourceDefinition
// kind itself.
//
// A [Definition] turns one CRD into a [kinds.Kind] for each version, so that the API server treats
// custom and built-in kinds alike. Pruning, defaulting, OpenAPI validation, CEL and ratcheting are
// those of apiextensions-apiserver. Definitions are immutable and shared by every cluster of the
// process, and each costly part is prepared when a request first needs it.
//
// Two screens spare those libraries what is plainly valid, and property tests hold each to its library.
// Without that of schemas, the benchmark's campaign takes 7% longer, JobSet's 6% and KubeRay's 8%. Without that of
// metadata, they take 12%, 3% and 3% longer. docs/performance.md has the method.
package crd
