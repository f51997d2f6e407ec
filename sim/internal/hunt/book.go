package hunt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/phrase"
)

// A sighting is one failure that an errand came upon.
type sighting struct {
	Case instance
	// Group is empty for a finding. Rule accepts a question.
	Group string
	Rule  check.Ignore
	Mixed bool
	// Told is nil if one like it was told before. JSON would leave its Replay out.
	Told   *reports.Finding
	Replay *reports.Replay
}

func (s *sighting) tell(told *reports.Finding) { s.Told, s.Replay = told, told.Replay }

// names returns those under which later sightings need no story.
func (s *sighting) names() []string {
	if s.Group != "" {
		return []string{"question " + s.Group}
	}
	return s.Case.Names
}

// An instance is one failure of a group.
type instance struct {
	Subject, Field, Message string
	// Names are those of its cause.
	Names []string
}

// A question is a group of failures that one rule accepts. The first is told.
type question struct {
	reports.Finding
	rule  check.Ignore
	cases []instance
}

// A book holds a hunt's findings and questions. Equal causes are told once.
type book struct {
	findings  []reports.Finding
	questions []*question
	// places has that of each finding and each question, by its names.
	places map[string]int
}

// names returns those of the failures that have been told.
func (b *book) names() *map[string]bool {
	names := map[string]bool{}
	for name := range b.places {
		names[name] = true
	}
	return &names
}

// placeOf returns that of the finding which has a failure's cause, or -1.
func (b *book) placeOf(one instance) int {
	for _, name := range one.Names {
		if i, ok := b.places[name]; ok {
			return i
		}
	}
	return -1
}

func (b *book) enter(s sighting) {
	found := b.placeOf(s.Case)
	asked, wasAsked := b.places[s.names()[0]]
	switch {
	case found >= 0 && s.Group == "":
		b.findings[found].Count++
	case found >= 0:
	case wasAsked:
		b.questions[asked].add(s)
	case s.Told != nil:
		b.open(s)
	}
}

// open takes in the first sighting of a name. Only its story can show that it has the cause of an earlier one.
func (b *book) open(s sighting) {
	names := s.names()
	cause := nameOf(s.Told.Cause)
	if cause != "" && s.Group != "" {
		// A finding answers it. But only a question that the same rule can accept takes it in.
		s.Case.Names, cause = append(slices.Clip(s.Case.Names), cause), fmt.Sprintln("question", s.Rule.Check, s.Rule.Kind, cause)
	}
	if cause != "" {
		names = append(slices.Clip(names), cause)
	}
	place, known := b.places[cause]
	switch s.Told.Replay = s.Replay; {
	case known && s.Group == "":
		b.findings[place].Count++
	case known:
		b.questions[place].add(s)
	case s.Group == "":
		place, b.findings = len(b.findings), append(b.findings, *s.Told)
	default:
		place, b.questions = len(b.questions), append(b.questions, &question{Finding: *s.Told, rule: s.Rule, cases: []instance{s.Case}})
	}
	if b.places == nil {
		b.places = map[string]int{}
	}
	for _, name := range names {
		b.places[name] = place
	}
}

// nameOf is the same for causes that say the same of the same lines, and empty for none.
// The lines alone would not do, since a helper may make every write.
func nameOf(c *reports.Cause) string {
	if c == nil {
		return ""
	}
	return fmt.Sprintln("cause", c.Sources, phrase.Gist(c.Text))
}

func (q *question) add(s sighting) {
	q.Count++
	q.rule.Field = sharedPath(q.rule.Field, s.Rule.Field)
	if !s.Mixed && !slices.ContainsFunc(q.cases, func(other instance) bool { return other.Subject == s.Case.Subject && other.Field == s.Case.Field }) {
		q.cases = append(q.cases, s.Case)
	}
}

// keyed matches a path into labels or the like, whose keys may hold dots.
var keyed = regexp.MustCompile(`^(.*?\b(?:labels|annotations|matchLabels|nodeSelector|data))\.(.+)`)

func partsOf(path string) []string {
	if found := keyed.FindStringSubmatch(path); found != nil {
		return append(strings.Split(found[1], "."), found[2])
	}
	return strings.Split(path, ".")
}

// sharedPath returns the field that two paths are both within, or "".
func sharedPath(a, b string) string {
	first, second := partsOf(a), partsOf(b)
	n := 0
	for n < min(len(first), len(second)) && first[n] == second[n] {
		n++
	}
	return strings.Join(first[:n], ".")
}

// mostListed is how many more of its group a question's message names.
const mostListed = 4

// listQuestions returns them, but for those that a finding has answered since.
func (b *book) listQuestions(language workload.Language) (listed []reports.Finding) {
	for _, q := range b.questions {
		if !slices.ContainsFunc(q.cases, func(one instance) bool { return b.placeOf(one) < 0 }) {
			continue
		}
		if more := q.cases[1:]; len(more) > 0 {
			var subjects []string
			lines := []string{q.Diff, "  The same in:"}
			for _, one := range more {
				if lines = append(lines, "    "+one.Message); one.Subject != q.cases[0].Subject && !slices.Contains(subjects, one.Subject) {
					subjects = append(subjects, one.Subject)
				}
			}
			if len(subjects) > mostListed {
				subjects = append(subjects[:mostListed], "…")
			}
			q.Message += strings.TrimSuffix(fmt.Sprintf("; %d more like it: %s", len(more), strings.Join(subjects, ", ")), ": ")
			q.Diff = strings.TrimPrefix(strings.Join(lines, "\n"), "\n")
		}
		if q.Accept = language.Rule(q.rule); q.Replay != nil {
			q.Replay.Question = true
		}
		listed = append(listed, q.Finding)
	}
	return listed
}
