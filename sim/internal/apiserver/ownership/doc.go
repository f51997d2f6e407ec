// Package ownership keeps metadata.managedFields: who owns which field after an update, and what a
// server-side apply merges, removes or conflicts with.
//
// The rules are those of apimachinery's managedfields, which the real server uses.
package ownership
