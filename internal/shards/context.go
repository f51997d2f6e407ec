package shards

import (
	"context"

	"github.com/reconsim/reconsim/reports"
)

type shardKey struct{}

// With returns a context whose hunt takes only a shard's share of its sweeps. The shard may be nil.
func With(ctx context.Context, shard *reports.Shard) context.Context {
	return context.WithValue(ctx, shardKey{}, shard)
}

// Of returns the shard of a context, or nil.
func Of(ctx context.Context) *reports.Shard {
	shard, _ := ctx.Value(shardKey{}).(*reports.Shard)
	return shard
}
