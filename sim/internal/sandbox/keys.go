package sandbox

import (
	"crypto/rsa"
	"math/big"
	"math/rand/v2"
	"sync"
)

const exponent = 65537

// Making an RSA key takes longer than most runs. So every run is given the same keys in the same order.
// They follow from their place in that order, and so are equal in every process. Each is another pair
// from a short list of primes, since a run may ask for dozens. They protect nothing.
var keys = struct {
	sync.Mutex
	made  map[place]*rsa.PrivateKey
	found map[place]*big.Int
	given map[int]int
}{made: map[place]*rsa.PrivateKey{}, found: map[place]*big.Int{}, given: map[int]int{}}

// A place is that of a key, or of a prime, among those of its size.
type place struct{ bits, index int }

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
	at := place{bits, keys.given[bits]}
	keys.given[bits]++
	if keys.made[at] == nil {
		keys.made[at] = deriveKey(at)
	}
	key := *keys.made[at]
	return &key
}

// deriveKey takes the pairs in the order 0 1, 0 2, 1 2, 0 3 and so on.
func deriveKey(at place) *rsa.PrivateKey {
	low, high := at.index, 1
	for ; low >= high; high++ {
		low -= high
	}
	p, q, one := prime(place{at.bits / 2, low}), prime(place{at.bits / 2, high}), big.NewInt(1)
	totient := new(big.Int).Mul(new(big.Int).Sub(p, one), new(big.Int).Sub(q, one))
	key := &rsa.PrivateKey{
		PublicKey: rsa.PublicKey{N: new(big.Int).Mul(p, q), E: exponent},
		D:         new(big.Int).ModInverse(big.NewInt(exponent), totient), Primes: []*big.Int{p, q},
	}
	key.Precompute()
	return key
}

// prime returns one with which the exponent has an inverse.
func prime(at place) *big.Int {
	source, digits := rand.NewPCG(uint64(at.bits), uint64(at.index)), make([]byte, at.bits/8)
	for keys.found[at] == nil {
		for i := range digits {
			digits[i] = byte(source.Uint64())
		}
		digits[0] |= 0xc0 // So that the product of two has all its bits.
		digits[len(digits)-1] |= 1
		if n := new(big.Int).SetBytes(digits); new(big.Int).Mod(n, big.NewInt(exponent)).Int64() != 1 && n.ProbablyPrime(0) {
			keys.found[at] = n
		}
	}
	return keys.found[at]
}
