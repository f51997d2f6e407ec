// Package worker spreads one campaign of a test over worker processes.
//
// An operator is code, so a worker has to be the same program. It is started with the
// same arguments, narrowed to the test where its name is known, and runs until it comes
// to the same campaign. That is known by the test, the line that began it, its operators
// and its steps, and by how many like it came before. Parallel subtests that call Explore
// from one line therefore have to differ in their steps or in their operators' names.
package worker
