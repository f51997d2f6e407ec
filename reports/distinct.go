package reports

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
)

// distinctLimit bounds the hashes that a Distinct keeps.
const distinctLimit = 1 << 14

// Distinct counts different things by their hashes, in bounded memory. The
// count is exact below 16,384. From there on it is estimated from the smallest
// hashes, with a standard error under 1%. The zero value is empty.
type Distinct struct {
	smallest []uint64 // sorted
}

// Add counts the thing with this hash, unless it was counted before.
func (d *Distinct) Add(hash uint64) {
	hash = scatter(hash)
	if i, found := slices.BinarySearch(d.smallest, hash); !found && i < distinctLimit {
		d.smallest = slices.Insert(d.smallest[:min(len(d.smallest), distinctLimit-1)], i, hash)
	}
}

// Count returns the number of different hashes that were added.
func (d Distinct) Count() int {
	if d.exact() {
		return len(d.smallest)
	}
	share := float64(d.smallest[distinctLimit-1]) / math.MaxUint64
	return max(distinctLimit, int((distinctLimit-1)/share))
}

func (d Distinct) exact() bool { return len(d.smallest) < distinctLimit }

func (d *Distinct) merge(other Distinct) {
	all := slices.Concat(d.smallest, other.smallest)
	slices.Sort(all)
	all = slices.Compact(all)
	d.smallest = all[:min(len(all), distinctLimit)]
}

// scatter is SplitMix64's finalizer: a bijection that makes weak hashes uniform,
// as the estimate needs.
func scatter(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

type distinctJSON struct {
	Count  int    `json:"count"`
	Exact  bool   `json:"exact"`
	Hashes []byte `json:"hashes,omitempty"`
}

// MarshalJSON writes the count, and the hashes that merging needs.
func (d Distinct) MarshalJSON() ([]byte, error) {
	stored := distinctJSON{Count: d.Count(), Exact: d.exact()}
	for _, hash := range d.smallest {
		stored.Hashes = binary.BigEndian.AppendUint64(stored.Hashes, hash)
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Distinct) UnmarshalJSON(data []byte) error {
	var stored distinctJSON
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if len(stored.Hashes)%8 != 0 {
		return errors.New(`"hashes" is cut off`)
	}
	var read Distinct
	for hash := range slices.Chunk(stored.Hashes, 8) {
		read.smallest = append(read.smallest, binary.BigEndian.Uint64(hash))
	}
	*d = Distinct{}
	d.merge(read)
	return nil
}
