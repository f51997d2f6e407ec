package plan

import (
	"reflect"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

func apply(name string) *step.Step {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	object.SetName(name)
	return &step.Step{Verb: step.Apply, Object: object}
}

func TestAReplayFileHoldsAllThatDecidesARun(t *testing.T) {
	p := Of([]*step.Step{apply("a")}, 7)
	p.Inline, p.Patient, p.Departures = true, true, []schedule.Departure{{Type: schedule.Lag, At: "an event", Nth: 2, For: time.Second}}
	p.Off = []string{"restart"}
	restored, err := Restore(p.Stored(), nil, []schedule.Type{schedule.Lag})
	if err != nil || !reflect.DeepEqual(restored, p) {
		t.Errorf("got %+v and %v, want %+v", restored, err, p)
	}
}

func TestAReleasedReplayFileKeepsItsDateAndItsWaits(t *testing.T) {
	p, err := Restore(&reports.Replay{Seed: 7, Pace: "calm"}, nil, nil)
	if err != nil || p.Begin.Format("2006-01") != "2027-01" || p.Waits != Shielded {
		t.Errorf("got %+v and %v", p, err)
	}
}

func TestRunsBeginInTheFuture(t *testing.T) {
	for now, want := range map[string]string{"2026-12-31": "2027-01-01", "2027-01-01": "2027-02-01", "2031-06-15": "2031-07-01"} {
		day, _ := time.Parse(time.DateOnly, now)
		if got := Epoch(day).Format(time.DateOnly); got != want {
			t.Errorf("on %s they begin from %s, want %s", now, got, want)
		}
	}
}

func TestStepsAreReorderedOnlyBetweenSettlesAndAmongObjects(t *testing.T) {
	steps := []*step.Step{apply("a"), apply("b"), apply("a"), {Verb: step.Settle}, apply("c")}
	var got [][]int
	for _, p := range Of(steps, 1).Reordered() {
		var order []int
		for _, s := range p.Steps {
			order = append(order, slices.Index(steps, s))
		}
		got = append(got, order)
	}
	if want := [][]int{{1, 0, 2, 3, 4}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
