// Package bootstrap holds the objects that a new Kubernetes 1.34 cluster has beside its namespaces.
//
// objects.jsonl is what a real control plane 1.34.3 answers when it is asked for them: the default
// roles and bindings, the priority classes, the flow control objects, the local APIServices, the
// ServiceCIDR and the kubernetes Service. They are the work of the Kubernetes authors, under the
// Apache License 2.0.
// `make conformance` compares the file with the real server, and this writes it again:
//
//	go test -tags conformance ./sim/internal/bootstrap -update
//
// The server's own Lease, and its ConfigMaps in kube-system, are left out.
package bootstrap
