package schedule

import (
	"math"
	"time"
)

// Mix returns a well-spread hash of two numbers.
func Mix(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b + 0x632be59bd9b4e019
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Hash returns a hash of text that is the same in every process.
func Hash(seed uint64, text string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 1099511628211
	}
	return Mix(seed, h)
}

// dice are a short stream of random numbers. Each point gets its own, so that
// what is drawn at one point does not shift what is drawn at the others.
type dice uint64

func (d *dice) next() uint64 {
	*d = dice(Mix(uint64(*d), 1))
	return uint64(*d)
}

func (d *dice) below(n int) int { return int(d.next() % uint64(n)) }

func (d *dice) fraction() float64 { return float64(d.next()>>11) / (1 << 53) }

func (d *dice) chance(p float64) bool { return p > 0 && d.fraction() < p }

func (d *dice) either(a, b string) string {
	if d.chance(0.5) {
		return a
	}
	return b
}

// scale is spread evenly over the orders of magnitude between its bounds.
func (d *dice) scale(low, high float64) float64 {
	return low * math.Pow(high/low, d.fraction())
}

func (d *dice) duration(low, high time.Duration) time.Duration {
	return time.Duration(d.scale(float64(low), float64(high))).Round(10 * time.Millisecond)
}
