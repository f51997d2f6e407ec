// Package memnet is a network in memory, for one machine that can reach only itself.
//
// It has streams, on TCP ports and Unix paths, and no datagrams. Every wait is for
// a channel or a timer, so it counts as idle in a bubble. Writes never block.
package memnet
