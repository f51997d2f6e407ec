// Package scaffold writes the first reconsim test of a kubebuilder project.
//
// It reads PROJECT, the CRDs, the samples, the webhook configurations,
// role.yaml and the wiring in the main package. From those it writes a test
// beside the project's Ginkgo suite and a scenario under test/reconsim, which
// create, disturb and delete the samples. A sample that the cluster would refuse
// for lack of a required field gets a completed copy.
//
// Nothing is written unless everything could be read, and no file is ever
// overwritten. Kustomize is not run, so its patches are not seen.
package scaffold
