package apiserver

import (
	"encoding/binary"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
)

const (
	suffixAlphabet = "bcdfghjklmnpqrstvwxz2456789"
	suffixLength   = 5
	maxPrefix      = 63 - suffixLength
	// maxCounted bounds the memory of a server that runs for long.
	maxCounted = 1 << 20
)

// identities makes names and UIDs from what they identify and from how often it was asked for,
// so that leaving out one write of a run does not rename the objects of the others.
type identities struct {
	seed   uint64
	counts map[uint64]uint64
}

// firstVersion varies so that versions gain a digit at different moments.
func (ids *identities) firstVersion() uint64 {
	const lowest, spread = 100, 900
	return lowest + mix(ids.seed)%spread
}

func (ids *identities) draw(purpose string, resource schema.GroupResource, key store.Key) uint64 {
	if ids.counts == nil {
		ids.counts = map[uint64]uint64{}
	} else if len(ids.counts) >= maxCounted {
		ids.seed, ids.counts = mix(ids.seed), map[uint64]uint64{}
	}
	subject := hash(ids.seed, purpose, resource.Group, resource.Resource, key.Namespace, key.Name)
	ids.counts[subject]++
	return mix(subject + ids.counts[subject])
}

func (ids *identities) uid(resource schema.GroupResource, key store.Key) types.UID {
	var id uuid.UUID
	bits := ids.draw("uid", resource, key)
	binary.BigEndian.PutUint64(id[:8], bits)
	binary.BigEndian.PutUint64(id[8:], mix(bits))
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4, variant 1
	return types.UID(id.String())
}

func (ids *identities) name(resource schema.GroupResource, namespace, prefix string) string {
	bits := ids.draw("name", resource, store.Key{Namespace: namespace, Name: prefix})
	name := []byte(prefix[:min(len(prefix), maxPrefix)])
	for range suffixLength {
		name = append(name, suffixAlphabet[bits%uint64(len(suffixAlphabet))])
		bits /= uint64(len(suffixAlphabet))
	}
	return string(name)
}

// hash is FNV-1a within each part, and mixes between them.
func hash(seed uint64, parts ...string) uint64 {
	const prime = 0x100000001b3
	h := mix(seed)
	for _, part := range parts {
		for i := range len(part) {
			h = (h ^ uint64(part[i])) * prime
		}
		h = mix(h)
	}
	return h
}

// mix is one step of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
