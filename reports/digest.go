package reports

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

const digestBytes = 16

// AddDigest returns the digest of a campaign with one more run. The digest of no
// runs is "". A digest is a sum, so neither the order of the runs nor their
// split among processes changes it.
func AddDigest(digest string, seed, traceHash uint64) string {
	run := sha256.Sum256(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, seed), traceHash))
	return sumDigests(digest, hex.EncodeToString(run[:digestBytes]))
}

func sumDigests(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	sum, _ := parseDigest(a)
	add, _ := parseDigest(b)
	carry := 0
	for i := digestBytes - 1; i >= 0; i-- {
		carry += int(sum[i]) + int(add[i])
		sum[i], carry = byte(carry), carry>>8
	}
	return hex.EncodeToString(sum[:])
}

func parseDigest(digest string) (value [digestBytes]byte, ok bool) {
	decoded, err := hex.DecodeString(digest)
	copy(value[:], decoded)
	return value, err == nil && (len(decoded) == digestBytes || digest == "")
}
