// Package cause says why a run failed, and on which of the user's lines.
//
// Each file knows one kind of cause. It looks in the trace of the shrunk run for
// the moves that make up that kind. Where those moves alone do not prove it, it
// asks for a run that differs in just that point, such as one in which a dropped
// error is retried, and states the cause only if that run passes. The first kind
// that holds is the answer, and there may be none.
//
// A cause is a fact about one run. The operator may have a deeper flaw, and there
// may be other ways to mend it. Most kinds need a hooked manager, since a plain
// client-go program shows neither its reconciles nor its cached reads.
package cause
