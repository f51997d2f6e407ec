// Package jobs is a pool of worker processes. It knows nothing of what they are asked to do.
//
// A process makes one run at a time, so parallel runs need processes. A worker is this
// same program, started again with the same arguments. It builds the same campaigns and
// calls [Serve], which never returns. The parent sends it one task at a time, with the
// name of the task's campaign.
//
// The code that knows the tasks lies behind a public API, so each side's end reaches it in
// a context: a [Job] in the parent, and a [Session] in a worker.
//
// A worker that dies costs only its task. One whose memory grows, as it does under an
// operator that leaks goroutines, is replaced between tasks.
package jobs
