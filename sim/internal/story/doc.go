// Package story puts a run into words: a story of the few moves that matter, a
// timeline of all of them, the numbers in spec and status over time, and what each
// cache held. [Redact] takes the values of Secrets out of all these.
//
// Source lines, cached reads, replies and logs come from a verbose run. A plain
// client-go program's reads cannot be seen, so its story says only when it writes
// while one of its caches is behind.
package story
