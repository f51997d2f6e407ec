// Package plan holds all that decides a run.
//
// Given the same configuration, one [Plan] always gives one run. A plan can be sent
// to a worker, and one whose departures are written out is a replay file.
package plan
