// Package reconsim is the root of a deterministic simulator for Kubernetes controllers.
// Tests import its package sim, and the command is in cmd/reconsim.
//
// This package exports nothing. It carries the simulator's source in the command,
// which builds that source into projects that do not depend on it.
package reconsim

import (
	"embed"

	"github.com/reconsim/reconsim/internal/source"
)

//go:embed go.mod go.sum internal reports scenarios sim fixtures
var files embed.FS

func init() { source.Files = files }
