// Package replicas is an ordinary client-go controller for the WorkerPool kind:
// shared informers, a rate-limited workqueue, and Pods with generated names,
// created in batches.
//
// A generated name means that the server cannot refuse a second create, so the
// controller must remember the writes that its cache does not show yet. [Run]
// does, in its expectations. [RunWithoutExpectations] does not, and creates too
// many Pods when the Pod cache lags, which [NoSurplus] detects.
package replicas
