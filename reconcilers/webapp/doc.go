// Package webapp is an ordinary controller-runtime controller for the WebApp kind.
//
// A WebApp owns a ConfigMap, a Deployment and a Service, all of its own name.
// Its status has the ready replicas, the generation that they belong to and a
// Ready condition. A finalizer takes the Service away before the Pods go, so
// that no traffic reaches a server that is shutting down.
package webapp
