package schedule

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var points = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Point {
	class := rapid.SampledFrom([]Class{Event, Event | Echo, Notification, Start, Request, Request | Write, Request | Write | Update, Builtin, Turn, Idle, Restart}).Draw(t, "class")
	name := fmt.Sprint(class, " ", rapid.IntRange(0, 3).Draw(t, "object"))
	return Point{Class: class, Lane: fmt.Sprint(class), Name: name, Shape: fmt.Sprint(class), StepWaits: rapid.Bool().Draw(t, "waits")}
}), 0, 200)

var (
	lag    = Odds{Type: Lag, At: Event, Uncounted: true}
	crash  = Odds{Type: "crash", At: Request | Start | Turn | Idle, Weight: 0.4, Sweep: 1}
	faults = []Odds{
		lag,
		{Type: "conflict", At: Update, Sweep: 2},
		crash,
		{Type: "stale", OptIn: true, At: Restart, Chance: 0.8, Uncounted: true, Needs: "crash"},
	}
)

func seededOver(seed uint64, allowed []Odds, points []Point) *Schedule {
	var visits []Visit
	for _, p := range points {
		visits = append(visits, Visit{Point: p})
	}
	survey := SurveyOf(visits)
	return Seeded(seed, allowed, &survey, func() time.Time { return time.Unix(1, 0) })
}

func play(s *Schedule, points []Point) []Departure {
	for _, p := range points {
		s.Decide(p)
	}
	return s.Made()
}

func TestASeedAndItsScriptMakeTheSameDepartures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, points := rapid.Uint64().Draw(t, "seed"), points.Draw(t, "points")
		made := play(seededOver(seed, faults, points), points)
		if again := play(seededOver(seed, faults, points), points); !slices.Equal(again, made) {
			t.Fatalf("the seed made %v and then %v", made, again)
		}
		if replayed := play(Scripted(made, ""), points); !slices.Equal(replayed, made) {
			t.Fatalf("the script %v made %v", made, replayed)
		}
	})
}

func TestAScriptFindsItsPointsWhenOthersAreGone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := points.Draw(t, "points")
		made := play(seededOver(rapid.Uint64().Draw(t, "seed"), faults, points), points)
		gone := fmt.Sprint(Event, " 0")
		left := slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p.Name == gone })
		want := slices.DeleteFunc(slices.Clone(made), func(d Departure) bool { return d.At != gone })
		if missed := Missed(made, play(Scripted(made, ""), left)); !slices.Equal(missed, want) {
			t.Fatalf("missed %v, want %v", missed, want)
		}
	})
}

func TestOnlyAllowedFaultsStrikeAndOnlyWhereTheyCan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		allowed, points := rapid.SliceOf(rapid.SampledFrom(faults)).Draw(t, "allowed"), points.Draw(t, "points")
		s := seededOver(rapid.Uint64().Draw(t, "seed"), allowed, points)
		for _, p := range points {
			_, departures := s.Decide(p)
			for _, d := range departures {
				if d.Type.IsFault() && !slices.ContainsFunc(append(allowed, lag), func(o Odds) bool { return o.Type == d.Type && p.Class.Has(o.At) }) {
					t.Fatalf("%s struck at %+v", d.Type, p)
				}
				if d.Type == Step && !p.StepWaits {
					t.Fatalf("a step landed at %+v", p)
				}
			}
		}
	})
}

func TestEverySeedHeals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := slices.DeleteFunc(points.Draw(t, "points"), func(p Point) bool { return p.Class.Has(Turn) })
		s := seededOver(rapid.Uint64().Draw(t, "seed"), faults, points)
		before := len(play(s, slices.Repeat(points, 1000/(len(points)+1)*2)))
		if after := len(play(s, points)); after != before {
			t.Fatalf("%d departures came long after the last step", after-before)
		}
	})
}

func TestACampaignSweepsEveryWrite(t *testing.T) {
	var writes []Point
	for i := range 10 {
		writes = append(writes, Point{Class: Request | Write, Name: fmt.Sprint("create ", i), Shape: "create"})
	}
	hit := map[string]bool{}
	for seed := uint64(1000); seed < 1000+2*sweepEvery*10; seed += sweepEvery {
		for _, d := range play(seededOver(seed, []Odds{crash}, writes), writes) {
			hit[d.At] = hit[d.At] || d.Type == crash.Type
		}
	}
	for _, write := range writes {
		if !hit[write.Name] {
			t.Errorf("no seed crashed at %q", write.Name)
		}
	}
}
