// Package quota says what objects count against a ResourceQuota, and whether a write stays within it.
//
// The decision and its messages are those of the real server's library. What Pods, Services and claims
// use is written here, and every other kind is counted. Devices of ResourceClaims are not counted.
package quota
