// Package expression evaluates CEL against the true state of a cluster.
//
// An expression sees the cluster through the variable cluster, with list(kind),
// list(kind, namespace) and get(kind, namespace, name), and one object at a time as self.
// It has CEL's standard macros, optional values, and the strings, sets, lists, regex and
// quantity libraries of Kubernetes. One evaluation is bounded by a cost limit, so none hangs.
package expression
