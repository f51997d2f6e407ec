// Package workload makes the steps of a hunt from sample objects, and prints them.
//
// A [Given] holds the samples and what they need, and each of its methods returns
// the workloads of one sort. They use only the verbs apply, patch, delete, advance
// and settle, so each can be pasted into a test. Where a workload does something
// that no operator can work with, time passes in place of a settle, and the checks
// run once that has been undone.
//
// Nothing here makes a run or judges one.
package workload
