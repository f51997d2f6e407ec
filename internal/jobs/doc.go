// Package jobs spreads campaigns over worker processes and shards.
//
// A process makes one run at a time, so parallel runs need processes. A worker
// is this same program, started again with the same arguments: it builds the
// same campaigns and reaches [Run], which then serves the parent instead of
// returning. The parent hands out batches of consecutive seeds and merges their
// reports, so the result does not depend on the number of workers.
//
// A worker announces each seed before it runs it. If it dies, that seed gets a
// finding, and the batch's other seeds go to a new worker. A worker whose memory
// grows, as it does under an operator that leaks goroutines, is replaced between
// batches.
package jobs
