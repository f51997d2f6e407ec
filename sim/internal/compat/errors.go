package compat

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// IsNoKindMatch reports whether err says that the cluster lacks a kind, even if it
// was wrapped as text.
func IsNoKindMatch(err error) bool {
	return err != nil && (meta.IsNoMatchError(err) || strings.Contains(err.Error(), "no matches for"))
}

// IsWebhookDown reports whether an API server could not reach a webhook, as opposed
// to being refused by it.
func IsWebhookDown(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "failed calling webhook") || strings.Contains(err.Error(), "conversion webhook for"))
}

// IsListenFailure reports whether text tells of a manager that could not open a port.
func IsListenFailure(text string) bool { return strings.Contains(text, "error listening on") }

// InSignalSetup reports whether the goroutine is in controller-runtime's SetupSignalHandler.
func (g Goroutine) InSignalSetup() bool { return strings.Contains(g.Stack, ".SetupSignalHandler(") }

// LiftErrorThrottle keeps apimachinery's HandleError from pausing inside a bubble. Its
// throttle holds a reading of the real clock, and would sleep for years. Call it before
// any goroutine runs.
func LiftErrorThrottle() {
	for i, handler := range slices.Backward(utilruntime.ErrorHandlers) {
		// The library's first handler logs.
		if i > 0 && strings.HasPrefix(functionName(handler), "k8s.io/apimachinery/") {
			utilruntime.ErrorHandlers[i] = func(ctx context.Context, err error, message string, pairs ...any) {
				if !InBubble() {
					handler(ctx, err, message, pairs...)
				}
			}
			return
		}
	}
}
