// Package deployed describes an operator's real main as its manifests deploy it.
//
// The command finds that description in a project, and hands it to the program that it
// builds from the project and the simulator. Both sides, and package sim, know it from here.
package deployed
