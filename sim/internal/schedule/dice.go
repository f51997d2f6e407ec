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

// Hash returns a hash of the joined texts that is the same in every process.
func Hash(seed uint64, texts ...string) uint64 {
	h := uint64(14695981039346656037)
	for _, text := range texts {
		for i := range len(text) {
			h = (h ^ uint64(text[i])) * 1099511628211
		}
	}
	return Mix(seed, h)
}

// Dice are a short stream of random numbers. Each point gets its own, so that
// what is drawn at one point does not shift what is drawn at the others.
type Dice uint64

func (d *Dice) next() uint64 {
	*d = Dice(Mix(uint64(*d), 1))
	return uint64(*d)
}

// Below draws a number from 0 to n-1.
func (d *Dice) Below(n int) int { return int(d.next() % uint64(n)) }

func (d *Dice) fraction() float64 { return float64(d.next()>>11) / (1 << 53) }

// Chance is true with the probability p.
func (d *Dice) Chance(p float64) bool { return p > 0 && d.fraction() < p }

// Either draws one of two.
func (d *Dice) Either(a, b string) string {
	if d.Chance(0.5) {
		return a
	}
	return b
}

// OneOf draws one of several.
func (d *Dice) OneOf(choices ...string) string { return choices[d.Below(len(choices))] }

// scale is spread evenly over the orders of magnitude between its bounds.
func (d *Dice) scale(low, high float64) float64 {
	return low * math.Pow(high/low, d.fraction())
}

// Duration is spread evenly over the orders of magnitude between its bounds.
func (d *Dice) Duration(low, high time.Duration) time.Duration {
	return time.Duration(d.scale(float64(low), float64(high))).Round(10 * time.Millisecond)
}
