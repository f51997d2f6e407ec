package direct

import (
	"fmt"
	"strconv"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/suite/trial"
)

func title(spec string) string {
	if spec == "" {
		return "the suite's setup"
	}
	return strconv.Quote(spec)
}

// finding returns the suspect's failure under a key, with all that repeats it.
func (s suspect) finding(check, key, format string) reports.Finding {
	f := *s.failure()
	f.Check, f.Key, f.Message = check, key, fmt.Sprintf(format, title(s.plan.Target), f.Message)
	f.Seed, f.Undisturbed = s.plan.Seed, len(s.departures()) == 0
	if !f.Undisturbed {
		f.Count = 1
	}
	for _, d := range s.departures() {
		if d.Type.IsFault() {
			f.Faults++
		}
	}
	again := s.run(s.plan).spec(s.plan.Target)
	if f.Repeatable = again.Hash == s.spec().Hash && again.Failure(s.failure().Key) != nil; !f.Repeatable {
		f.FirstDifference = "a second run of the spec went another way; it may depend on a file or on a child process"
	}
	f.Replay = s.stored(f)
	f.Rerun = "reconsim envtest --replay {} " + s.report.Name
	return f
}

// tell adds a finding to a list, unless the report has one with the key.
func (s suspect) tell(list *[]reports.Finding, check, key, format string) {
	if found := s.known(key); found != nil {
		found.Count = min(found.Count+1, s.report.Runs)
	} else if fails(s) {
		*list = append(*list, s.finding(check, key, format))
	}
}

func (s suspect) tellBug() {
	s.tell(&s.report.Findings, trial.Assertion, bugKey(s.departures()...), "%s fails, even if it waits for the operator to get over the faults: %s")
}

// tellFlaky lists a spec that depends on the operator's speed. proven is set if it passes when it waits.
func (s suspect) tellFlaky(proven bool) {
	key, format := trial.Flaky+": "+s.plan.Target, "%s fails when the operator is slower, and passes if it waits for the operator after each write: %s"
	if !proven {
		format = "%s fails under faults, but it depends on timing even without them, so this need not be a bug: %s"
	}
	if s.known(key) == nil {
		s = s.shrunk()
	}
	s.tell(&s.report.Questions, trial.Flaky, key, format)
}

// tellCheck reports a check's failure. With no faults, a spec may well mean to leave the
// operator with work that it cannot do, or cannot hear of.
func (s suspect) tellCheck() {
	if !fails(s) {
		return
	}
	list, check := &s.report.Findings, s.failure().Check
	if !isCertain(check) && len(s.departures()) == 0 {
		list = &s.report.Questions
	}
	s.tell(list, check, s.symptom, "in %s, %s")
}
