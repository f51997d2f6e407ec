// Package project finds, in an operator's repository, what running it takes: its main
// package, its manifests, the Pod that they run it in, and samples of its kinds.
//
// Each choice follows common layouts and can be wrong, so each is told, and can be made
// by hand. What the manifests need from elsewhere, such as cert-manager's certificates
// and Secrets with credentials, is made up. The package only reads the repository.
package project
