package hunt

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// The places of a change's trials. One that is not needed has no steps.
const (
	before = iota
	created
	roundTrip
	oneWay
)

func changeOf(c vary.Change) *change {
	// Some changes often say what the operator assumes anyway.
	fields, isObject := c.Value.(map[string]any)
	empty := c.Value == false || c.Value == int64(0) || isObject && len(fields) == 0
	return &change{
		Sample: trace.Ref{Kind: c.To.GetKind(), Namespace: c.To.GetNamespace(), Name: c.To.GetName()}, Field: c.Field, Way: c.Way, Guessed: c.Guessed,
		AsksAnEffect: !c.Copy && !c.Twin && (c.Way == vary.Edit || c.Way == vary.Add && (!empty || !isObject && c.Defaulted)),
		Embeds:       c.Guessed && reference.Mentions(c.Value, vary.EmbeddedKind),
		FailsJobs:    failsJobs(c),
		Twin:         c.Twin,
	}
}

func failsJobs(c vary.Change) bool {
	image, _ := c.Value.(string)
	return strings.HasSuffix(image, vary.AlwaysFails)
}

func trialsOf(c vary.Change, workloads ...workload.Workload) []trial {
	trials, about := make([]trial, len(workloads)), changeOf(c)
	for i, w := range workloads {
		trials[i] = trial{Workload: w, Change: about}
	}
	return trials
}

// variation returns the job that tries one change: in a new sample, and then as an edit that is undone.
func (h *hunt) variation(c vary.Change) *job {
	return &job{name: c.To.GetKind() + " " + c.Field, errand: func() errand { return h.errandOf(c) }, then: func(j *job, r result) {
		if r.Barred != "" {
			j.failed = r.Barred
		}
		if r.Hopeless {
			h.add(&h.sweeps.values, fixed(j.sent.Trials[created].Doing+", and recovering", errand{Action: plainly, Trials: trialsOf(c, h.Given.Recoveries(c)...)}))
		}
		if made := r.Surveys[created]; made != nil && c.Way != vary.Break && !c.Crowd {
			h.planDisturbances(j.sent.Trials[created].Workload, made)
			h.planMadeUp(c, made)
			h.planUnusedName(c, made)
			h.planLoad(h.Given.Changed(c), made)
			h.planWaits(h.Given.Changed(c), made)
			switch edited := cmp.Or(r.Surveys[roundTrip], r.Surveys[oneWay]); {
			case edited == nil && c.Way == vary.Edit && c.Round == 0: // That is how a user changes an immutable field.
				h.each(&h.sweeps.deletions, trialsOf(c, h.Given.ReplacedWith(c))...)
			case edited != nil && !edited.NoEffect:
				h.planWhileStopped(c)
				if vary.IsCount(c.Field) && 0 < made.Pods && made.Pods < h.installed.Pods && h.isNew("a deletion after scaling down "+c.Field) {
					h.each(&h.sweeps.deletions, trialsOf(c, h.Given.DeletedWith(c))...)
				}
				h.planAfterEdit(c, j.sent.Trials[oneWay], edited)
			}
		}
	}}
}

func (h *hunt) errandOf(c vary.Change) errand {
	var parent workload.Workload
	if c.Nested {
		parent = h.Given.Before(c)
	}
	if c.Way == vary.Break {
		return errand{Action: varying, Trials: trialsOf(c, append([]workload.Workload{parent}, h.Given.Recoveries(c)...)...)}
	}
	trials := trialsOf(c, parent, h.Given.CreatedWith(c))
	// A crowd's one new thing is the order, which the fresh install shows.
	if trials[created].Fresh = true; !c.Crowd && !c.CreateOnly {
		trials = append(trials, trialsOf(c, h.Given.RoundTrip(c), h.Given.OneWay(c))...)
	}
	return errand{Action: varying, Trials: trials}
}

func (r *runner) vary() {
	parent := r.Trials[before]
	if len(parent.Steps) > 0 {
		if r.Barred = whyBarred(r.Lab.Recall(r.reference(parent.Workload))); r.Barred != "" {
			return
		}
	}
	if parent.Change.Way == vary.Break {
		// Only what comes of putting it right is judged.
		r.Trials = r.Trials[before+1:]
		r.tryEach()
		return
	}
	made := r.Lab.Recall(r.reference(r.Trials[created].Workload))
	switch r.take(r.Trials[created], made); {
	case made.Err != nil, made.Failure != nil && isCertain(made.Failure):
	case !check.Works(made):
		r.Hopeless = true
	default:
		r.compare(r.Trials[created], made, check.Overwritten, check.RefusedPods)
		r.Surveys[created] = r.surveyInstall(made)
		if len(r.Trials) > roundTrip && r.undisturbed(roundTrip).Err != nil {
			r.undisturbed(oneWay) // The cluster may refuse only the way back.
		}
	}
}

// whyBarred says why the fields under a parent cannot be varied, given a run that has only that parent. It is empty if they can.
func whyBarred(o *check.Outcome) string {
	switch {
	case check.Works(o):
		return ""
	case errors.As(o.Err, new(*engine.StepError)):
		return "the CRD or a webhook refuses its parent beside the sample's other fields"
	}
	return "the operator cannot work with its parent"
}

var stopping = regexp.MustCompile(`(?i)(suspend|pause|stop|hibernate)(p?e?d)?$`)

// planWhileStopped pairs a change that scales a sample to zero or suspends it with an edit that works, of its image if there is one.
func (h *hunt) planWhileStopped(stop vary.Change) {
	if stop.Nested || (stop.Value != int64(0) || !vary.IsCount(stop.Field)) && (stop.Value != true || !stopping.MatchString(stop.Field)) {
		return
	}
	edits := slices.DeleteFunc(slices.Clone(h.sound), func(c vary.Change) bool {
		return c.Field == stop.Field || c.Nested || len(c.Needs) > 0 || !reflect.DeepEqual(c.From, stop.From)
	})
	if len(edits) > 0 {
		c := edits[max(0, slices.IndexFunc(edits, func(c vary.Change) bool { return strings.HasSuffix(c.Field, "image") }))]
		h.each(&h.sweeps.values, trial{Workload: h.Given.WhileStopped(stop, c)})
	}
}

// heaviestMixed is how many installs' worth of work a change and its undoing may be, to go into
// mixes. A dozen Pods make each run several times as long, and race no differently from three.
const heaviestMixed = 4

// planAfterEdit is for a change that works in a new sample and as an edit.
func (h *hunt) planAfterEdit(c vary.Change, t trial, edited *survey) {
	if edited.Remarks == 0 && !c.Twin && !state.Within(c.Field, "metadata") && c.Field != "spec" && edited.Moves <= heaviestMixed*h.installed.Moves {
		h.sound = append(h.sound, c)
	}
	if c.Way == vary.Edit && c.Round == 0 && !c.Nested && edited.Pods > h.installed.Pods {
		h.each(&h.sweeps.values, trialsOf(c, h.Given.SlowRollout(c))...)
	}
	for _, r := range edited.Removals {
		if h.isNew(fmt.Sprint("a slow deletion of ", r.Object.Kind, r.Remade)) {
			h.each(&h.sweeps.values, trialsOf(c, h.Given.SlowRemoval(c, r.Object)...)...)
		}
	}
	if c.Way == vary.Edit && c.Round == 0 && vary.IsVersion(c.Field) {
		h.each(&h.sweeps.values, trial{Workload: h.Given.Redone(c)})
	}
	if !h.planFaults(t, edited) {
		if _, isSwitch := c.Value.(bool); isSwitch { // A mode may change how a deletion goes, and nothing before it.
			h.each(&h.sweeps.deletions, trialsOf(c, h.Given.DeletedWith(c))...)
		}
		return
	}
	h.pool = append(h.pool, &candidate{trial: t, promise: 1})
	h.each(&h.sweeps.deletions, trialsOf(c, h.Given.DeletedWith(c), h.Given.ReplacedWith(c))...)
	if edited.Remarks == 0 && h.raced < mostRacedEdits {
		h.raced++
		for _, race := range trialsOf(c, h.Given.Races(c)...) {
			h.planRaces(race)
		}
	}
}
