// Package build compiles the simulator into a project that knows nothing of it.
//
// A [Build] is a private Go workspace and an overlay, both in the user's cache
// folder. The workspace has the project's modules and the simulator, whose source
// the command carries. The overlay has exact mode, patches of libraries, and any
// files that are added to the project. No file of the project is written.
//
// The go command refuses to overlay the module cache, so a patched module is
// replaced by a symbolic link to itself. Such links, and the folder that the
// simulator appears in, have the same path in every project and every version,
// which lets all builds share Go's build cache.
//
// The project keeps its versions of controller-runtime and Kubernetes. Its other
// dependencies are raised to the simulator's where those are newer. A vendor
// folder is not used: modules come from the module cache, which downloads them.
package build
