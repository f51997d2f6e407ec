// Package ownership keeps metadata.managedFields: who owns which field after an update, and what a
// server-side apply merges, removes or conflicts with.
//
// The rules are those of apimachinery's managedfields, which the real server uses. That library
// decodes, walks and encodes every entry at every write, which would be most of a run's time. So
// an ordinary write takes a shortcut: it finds the changes between the two objects, and edits
// the entries that they touch. Whatever is out of the ordinary (entries of other versions,
// duplicate keys, odd characters, managedFields set by the client) goes to the library, and a
// property test holds the shortcut to the library's very bytes. Without the shortcut, the benchmark's
// campaign takes 38% longer, JobSet's 67% and KubeRay's 43%. docs/performance.md has the method.
//
// Of client-go's schema for the built-in kinds, only those types are parsed that a written kind is made of, and
// a test holds them to client-go's own. Parsing all makes JobSet's and KubeRay's campaigns 5% longer.
package ownership
