// Package suite runs an existing envtest suite on the simulated cluster.
//
// `reconsim envtest` patches package envtest to import this one, so it is part of
// exactly those test binaries that can start a control plane. Their whole process is
// one bubble on the seeded runtime, and its network is in memory. envtest itself
// makes the certificates, the users and the flags as ever. In place of running
// kube-apiserver with those flags, it hands them to this package.
//
// Nothing outside the process can be reached, and a child process cannot reach the
// cluster. A file watcher sees no change.
package suite
