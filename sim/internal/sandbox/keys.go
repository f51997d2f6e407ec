package sandbox

import (
	"crypto/rsa"
	"math/big"
	"math/rand/v2"
	"sync"
)

// Making an RSA key takes longer than most runs. So every run is given the same
// keys in the same order. They follow from their place in that order, and so
// are equal in every process. They protect nothing.
var keys struct {
	sync.Mutex
	made  map[keyPlace]*rsa.PrivateKey
	given map[int]int
}

type keyPlace struct{ bits, index int }

// NewRun makes the keys that earlier runs were given available again.
func NewRun() {
	keys.Lock()
	defer keys.Unlock()
	clear(keys.given)
}

// nextKey returns a key that this run has not had, or nil for a size that crypto/rsa should judge.
func nextKey(bits int) *rsa.PrivateKey {
	if bits < 1024 || bits%16 != 0 {
		return nil
	}
	keys.Lock()
	defer keys.Unlock()
	if keys.made == nil {
		keys.made, keys.given = map[keyPlace]*rsa.PrivateKey{}, map[int]int{}
	}
	place := keyPlace{bits, keys.given[bits]}
	keys.given[bits]++
	if keys.made[place] == nil {
		keys.made[place] = deriveKey(place)
	}
	key := *keys.made[place]
	return &key
}

func deriveKey(place keyPlace) *rsa.PrivateKey {
	const exponent = 65537
	source, one := rand.NewPCG(uint64(place.bits), uint64(place.index)), big.NewInt(1)
	for {
		p, q := prime(source, place.bits/2), prime(source, place.bits/2)
		totient := new(big.Int).Mul(new(big.Int).Sub(p, one), new(big.Int).Sub(q, one))
		if d := new(big.Int).ModInverse(big.NewInt(exponent), totient); d != nil {
			key := &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: new(big.Int).Mul(p, q), E: exponent}, D: d, Primes: []*big.Int{p, q}}
			key.Precompute()
			return key
		}
	}
}

func prime(source *rand.PCG, bits int) *big.Int {
	digits := make([]byte, bits/8)
	for {
		for i := range digits {
			digits[i] = byte(source.Uint64())
		}
		digits[0] |= 0xc0 // So that the product of two has all its bits.
		digits[len(digits)-1] |= 1
		if n := new(big.Int).SetBytes(digits); n.ProbablyPrime(0) {
			return n
		}
	}
}
