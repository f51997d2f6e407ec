// Package recording finds, in what was captured from a real cluster, the changes that its users made.
//
// A recording is a stream of records, in JSON or YAML: watch events, objects, lists of
// objects, or audit events. It is read one record at a time, and only the objects that
// users wrote are remembered, so memory does not grow with the rest of the traffic.
//
// What a controller of the cluster did is left out if the simulated one does it again,
// and so is what the operator under test did. An audit event names its writer. A watch
// event does not, so there the managed fields and the owner references decide.
// Status and finalizers belong to controllers and are never replayed. Every record is
// counted, as replayed or as skipped for a reason.
package recording
