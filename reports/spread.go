package reports

import (
	"encoding/json"
	"time"
)

// A Spread is a distribution of durations, in bounded memory: each is rounded
// to whole milliseconds and down to three digits. The zero value is empty.
type Spread struct {
	buckets []bucket // by rising duration
}

type bucket struct {
	Millis int64 `json:"millis"`
	Count  int   `json:"count"`
}

// Add records one duration.
func (s *Spread) Add(d time.Duration) {
	millis, unit := max(0, d.Round(time.Millisecond).Milliseconds()), int64(1)
	for millis/unit >= 1000 {
		unit *= 10
	}
	s.add(bucket{Millis: millis / unit * unit, Count: 1})
}

// Median returns the middle duration, or 0 if there is none.
func (s Spread) Median() time.Duration {
	rank := (s.total() + 1) / 2
	for _, b := range s.buckets {
		if rank -= b.Count; rank <= 0 {
			return time.Duration(b.Millis) * time.Millisecond
		}
	}
	return 0
}

// Worst returns the longest duration, or 0 if there is none.
func (s Spread) Worst() time.Duration {
	if len(s.buckets) == 0 {
		return 0
	}
	return time.Duration(s.buckets[len(s.buckets)-1].Millis) * time.Millisecond
}

func (s Spread) total() int {
	total := 0
	for _, b := range s.buckets {
		total += b.Count
	}
	return total
}

func (s *Spread) add(add bucket) {
	entry(&s.buckets, bucket{Millis: add.Millis}, func(b bucket) int64 { return b.Millis }).Count += add.Count
}

func (s *Spread) merge(other Spread) {
	for _, b := range other.buckets {
		s.add(b)
	}
}

type spreadJSON struct {
	MedianMillis int64    `json:"medianMillis"`
	WorstMillis  int64    `json:"worstMillis"`
	Buckets      []bucket `json:"buckets,omitempty"`
}

// MarshalJSON writes the median, the worst, and the buckets that merging needs.
func (s Spread) MarshalJSON() ([]byte, error) {
	return json.Marshal(spreadJSON{s.Median().Milliseconds(), s.Worst().Milliseconds(), s.buckets})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Spread) UnmarshalJSON(data []byte) error {
	var stored spreadJSON
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*s = Spread{}
	s.merge(Spread{stored.Buckets})
	return nil
}
