// Package pod runs an operator's real main function as a kubelet runs its Pod.
//
// Each start gets the container's command line, its variables and its volumes, made from
// the cluster as it is then, and the files of a service account. The project's packages
// are initialised again. The process is ready, and gets webhook calls, once its readiness
// probe passes, and it is restarted if its liveness probe fails.
//
// A crash first cuts the process off, then sends it SIGTERM, so that its goroutines can end.
// Those that remain are frozen before the next start. All starts share the program's package
// variables, so a main has one process at a time.
//
// Probes and webhooks call the handlers of the process's HTTP servers, without TLS. Probes that
// run a command or use gRPC always pass. Init containers and sidecars do not run.
package pod
