package schedule

// A Survey describes an undisturbed run of the same steps. Seeds scale their
// rates by it, so that a run has a few faults whatever the size of its workload.
type Survey struct {
	classes map[Class]int
	// writes holds the shape of each write, in order.
	writes []string
	points int
	steps  int
}

// Add counts a point.
func (s *Survey) Add(p Point) {
	if s.classes == nil {
		s.classes = map[Class]int{}
	}
	s.classes[p.Class]++
	s.points++
	if p.Class.Has(Write) {
		s.writes = append(s.writes, p.Shape)
	}
	if p.Class.Has(Turn) {
		s.steps++
	}
}

// count returns the number of points with any of the traits, and at least 1.
func (s *Survey) count(traits Class) int {
	n := 0
	for class, count := range s.classes {
		if class.Has(traits) {
			n += count
		}
	}
	return max(n, 1)
}

// write names the i-th write by its shape, and its place among those of that shape.
func (s *Survey) write(i int) place {
	target := place{name: s.writes[i]}
	for _, shape := range s.writes[:i] {
		if shape == target.name {
			target.nth++
		}
	}
	return target
}

// rareWrite draws a write with equal chances for each shape, so that the one
// delete among a hundred creates is hit often.
func (s *Survey) rareWrite(d *dice) place {
	var shapes []string
	counts := map[string]int{}
	for _, shape := range s.writes {
		if counts[shape]++; counts[shape] == 1 {
			shapes = append(shapes, shape)
		}
	}
	shape := shapes[d.below(len(shapes))]
	return place{shape, d.below(counts[shape])}
}
