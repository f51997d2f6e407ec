// Package expression evaluates CEL against the true state of a cluster.
//
// An expression sees the cluster through the variable cluster, with list(kind),
// list(kind, namespace) and get(kind, namespace, name), and one object at a time as self.
// The language is that of the API server, whose environment is used as it is: its libraries, and its
// limit on the cost of one evaluation, so that none hangs.
package expression
