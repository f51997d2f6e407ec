// Package store keeps the objects of one resource in key order, with the history of their changes.
//
// It plays the part of etcd and the watch cache. A [Table] knows nothing of Kubernetes but the
// shape of its keys. Versions are the caller's to hand out, so that all tables share one sequence.
// A watcher is only a position in the history: it has no buffer, and cannot hold a writer back.
//
// A Table is not safe for concurrent use, and never changes a value that it was given.
package store
