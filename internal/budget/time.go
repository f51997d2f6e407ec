package budget

import (
	"context"
	"time"
)

// overtime bounds the work that goes on after the time is up. Without it, a late finding would lack its cause and its lines.
const overtime = time.Minute

type endKey struct{}

// WithTime returns a context whose hunt begins no work after the limit, and may finish what it has begun.
func WithTime(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	end := time.Now().Add(limit)
	return context.WithDeadline(context.WithValue(ctx, endKey{}, end), end.Add(overtime))
}

// ForBeginning returns a context that ends once no further work is to be begun.
func ForBeginning(ctx context.Context) (context.Context, context.CancelFunc) {
	if end, ok := ctx.Value(endKey{}).(time.Time); ok {
		return context.WithDeadline(ctx, end)
	}
	return ctx, func() {}
}
