// Package hazards holds tests only. They give the simulator operators with the
// habits that break a naive synctest bubble, or that leave their order to
// chance, and demand a verdict or a message that names the cause.
//
// Each campaign runs in a child process, since some of them kill or wedge
// theirs. The same tests run in both modes. Those with the build tag "exact"
// are slow; `make test-exact` runs them under go test and under reconsim test.
package hazards
