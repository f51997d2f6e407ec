// Package direct turns the specs of one test binary into a campaign. It runs in that
// binary, in place of the tests, and starts the binary again for each run.
//
// The first run is undisturbed, and shows which requests each spec has the operator
// make. Each later run gives every spec faults of its own. Three runs in four put one fault
// at one write, until each has had each fault; the others draw theirs.
//
// What fails there is only a suspect. It is tried alone, or with as few of the specs
// before it as it needs, and compared with the same specs undisturbed. A failed assertion is
// a bug if it also fails when the spec waits for the operator after each write, and else
// a flaky test. So a bug that needs the spec to overtake the operator is listed as a flaky test.
package direct
