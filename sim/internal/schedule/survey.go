package schedule

// A Survey describes an undisturbed run of the same steps. Seeds scale their
// rates by it, so that a run has a few faults whatever the size of its workload.
type Survey struct {
	Classes map[Class]int
	// Writes holds the shape of each write, in order.
	Writes []string
	Points int
}

// SurveyOf sums up the points of a run.
func SurveyOf(visits []Visit) Survey {
	s := Survey{Classes: map[Class]int{}}
	for _, v := range visits {
		if v.Class.Has(Setup) {
			continue
		}
		s.Classes[v.Class]++
		s.Points++
		if v.Class.Has(Write) {
			s.Writes = append(s.Writes, v.Shape)
		}
	}
	return s
}

// count returns the number of points with any of the traits, and at least 1.
func (s *Survey) count(traits Class) int {
	n := 0
	for class, count := range s.Classes {
		if class.Has(traits) {
			n += count
		}
	}
	return max(n, 1)
}

// write names the i-th write by its shape, and its place among those of that shape.
func (s *Survey) write(i int) place {
	target := place{name: s.Writes[i]}
	for _, shape := range s.Writes[:i] {
		if shape == target.name {
			target.nth++
		}
	}
	return target
}

// rareWrite draws a write with equal chances for each shape, so that the one
// delete among a hundred creates is hit often.
func (s *Survey) rareWrite(d *Dice) place {
	var shapes []string
	counts := map[string]int{}
	for _, shape := range s.Writes {
		if counts[shape]++; counts[shape] == 1 {
			shapes = append(shapes, shape)
		}
	}
	shape := shapes[d.Below(len(shapes))]
	return place{shape, d.Below(counts[shape])}
}
