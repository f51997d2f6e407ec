package schedule

import "slices"

// Scripted returns a schedule that makes the given departures and no others. With
// none, it is the plain schedule. Those of the type claimed are left to [Schedule.Claim].
func Scripted(departures []Departure, claimed Type) *Schedule {
	s := &scripted{at: map[place][]Departure{}}
	for _, d := range departures {
		if d.Type == claimed {
			s.claims = append(s.claims, d)
		} else {
			s.at[place{d.At, d.Nth}] = append(s.at[place{d.At, d.Nth}], d)
		}
	}
	return &Schedule{chooser: s, seen: map[string]int{}}
}

type place struct {
	name string
	nth  int
}

type scripted struct {
	at     map[place][]Departure
	claims []Departure
}

func (s *scripted) decide(p Point, nth int) []Departure { return s.at[place{p.Name, nth}] }
func (s *scripted) step()                               {}
func (s *scripted) open() bool                          { return len(s.claims) > 0 }
func (s *scripted) enabled() []Type                     { return nil }

func (s *scripted) claim(d Departure) bool {
	i := slices.Index(s.claims, d)
	if i >= 0 {
		s.claims = slices.Delete(s.claims, i, i+1)
	}
	return i >= 0
}

// Missed returns the departures of a script that a run did not make, because it
// never came to their points.
func Missed(script, made []Departure) []Departure {
	reached := map[place]bool{}
	for _, d := range made {
		reached[place{d.At, d.Nth}] = true
	}
	return slices.DeleteFunc(slices.Clone(script), func(d Departure) bool { return reached[place{d.At, d.Nth}] })
}
