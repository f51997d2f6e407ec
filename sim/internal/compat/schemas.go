package compat

import (
	_ "unsafe" // For go:linkname.

	_ "k8s.io/client-go/applyconfigurations" // It holds the variable.
)

//go:linkname builtinSchema k8s.io/client-go/applyconfigurations/internal.schemaYAML
var builtinSchema string

// BuiltinSchema returns the YAML that tells client-go how the built-in kinds merge. It is empty if that has moved.
func BuiltinSchema() string { return builtinSchema }
