// Package worker has worker processes make the runs of a campaign.
//
// The parent follows the search, and hands each plan to the next idle worker. That makes the
// run, shrinks and tells a failure that is new, and answers with a report of this one plan.
// The parent adds the answers up in the order of the plans, so the report is the one that a
// single process gives. If a run kills its worker, the parent shrinks it, with a worker for
// each attempt that fails.
//
// During a task a worker may ask the parent's desk for an undisturbed run that another has
// made, and offer the attempts of its shrinker to those that have nothing to do.
//
// An operator is code, so a worker has to be the same program. Under go test it is started
// with the same arguments, narrowed to the test where its name is known, and runs until it
// comes to the same campaign. That is known by the test, the line that began it, its operators
// and its steps, and by how many like it came before. Campaigns of one test that are alike in
// all of those therefore have to come in the same order in every process.
package worker
