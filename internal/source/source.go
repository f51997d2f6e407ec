// Package source holds the simulator's own source, for package build. Only the
// root of the module can embed it, so a program that builds must import that.
package source

import "io/fs"

// Module is the path of the simulator's module.
const Module = "github.com/reconsim/reconsim"

// Files is the module's tree.
var Files fs.FS
