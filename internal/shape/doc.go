// Package shape holds what a user wrote about an object against the schema of its kind, so that a field
// which can never match or take effect is refused before any run.
//
// The schema of a built-in kind is its Go type, and that of a custom kind is its CustomResourceDefinition.
// Only what is certain is refused. Nothing is known below a field that preserves unknown fields, nor of a kind
// with no definition, and a definition's CEL rules are not applied, since they need a whole object.
// A message names fields and types, and quotes a value only where the schema lists the valid ones.
package shape
