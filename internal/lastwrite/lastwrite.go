// Package lastwrite tells an invariant which write it is being checked after, so that it can skip
// what that write cannot have changed.
//
// Within one run, an invariant is called with the same reader after each write, apart from those to Events and Leases.
package lastwrite

import "context"

// An Object is what was written.
type Object struct {
	Group, Kind, Namespace, Name string
}

type key struct{}

// With returns the context for an invariant.
func With(ctx context.Context, written Object) context.Context {
	return context.WithValue(ctx, key{}, written)
}

// From is false for a condition that is not being checked as an invariant.
func From(ctx context.Context) (Object, bool) {
	written, ok := ctx.Value(key{}).(Object)
	return written, ok
}
