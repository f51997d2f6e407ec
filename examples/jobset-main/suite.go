//go:build tools

// Package suite keeps what JobSet's own envtest suite imports in go.mod.
package suite

import (
	_ "sigs.k8s.io/controller-runtime/pkg/envtest"
	_ "sigs.k8s.io/jobset/test/util"
)
