// Package webhook calls admission and conversion webhooks as the real server does.
//
// A [Chain] follows the configurations' rules, scope, match policy, selectors, match conditions,
// failure policy, side effects, timeout and reinvocation policy. It differs in one way: validating
// webhooks are called one after another, not all at once. A [Caller] carries the reviews, either
// to a handler in the same process or over the network.
package webhook
