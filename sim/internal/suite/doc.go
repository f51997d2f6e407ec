// Package suite runs an existing envtest suite on the simulated cluster.
//
// `reconsim envtest` patches package envtest to import this one, so it is part of
// exactly those test binaries that can start a control plane. Their whole process is
// one bubble on the seeded runtime, and its network is in memory. envtest itself
// makes the certificates, the users and the flags as ever. In place of running
// kube-apiserver with those flags, it hands them to this package.
//
// With no campaign, requests are served as they come. In a campaign the binary first
// directs (see package direct) and starts itself for each run. There the managers of one
// environment at a time are operators under the engine's scheduler, and the specs are its user.
//
// Nothing outside the process can be reached, and a child process cannot reach the
// cluster. A file watcher sees no change.
package suite
