package host

import (
	"encoding/binary"
	"math/rand"
	randv2 "math/rand/v2"
	"sync"

	"github.com/google/uuid"
	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/reconsim/reconsim/internal/exact/seeded"
)

// uuids is where UUIDs come from during a campaign.
var uuids lockedSource

type lockedSource struct {
	mu     sync.Mutex
	source randv2.ChaCha8
}

func (s *lockedSource) Read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.source.Read(p)
}

func (s *lockedSource) seed(seed uint64) {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.source.Seed(key)
}

// Reseed makes the libraries' jitter, random names and UUIDs follow the seed.
// In exact mode the runtime sees to all but one of them.
func Reseed(seed uint64) {
	utilrand.Seed(int64(seed))
	if !seeded.Active() {
		rand.Seed(int64(seed)) //nolint:staticcheck // The libraries draw from the global source.
		uuids.seed(seed)
	}
}

// allowSeeding lets Reseed take effect. The result makes all of it random again.
func allowSeeding() (undo func()) {
	if seeded.Active() {
		return func() { Reseed(randv2.Uint64()) }
	}
	uuids.seed(randv2.Uint64())
	uuid.SetRand(&uuids)
	return func() {
		Reseed(randv2.Uint64())
		uuid.SetRand(nil)
	}
}
