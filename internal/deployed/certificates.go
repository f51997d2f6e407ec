package deployed

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"strings"
	"sync"
	"time"
)

// A KeyPair is a made-up certificate and its key, in PEM. It follows from its names
// alone, so that a replay meets the same bytes, and it protects nothing.
type KeyPair struct{ Certificate, Key []byte }

const authorityName = "reconsim made-up authority"

// Authority returns the issuer of all made-up certificates.
func Authority() KeyPair { return authority() }

var authority = sync.OnceValue(func() KeyPair { return Issue() })

// Issue returns a certificate for the names, or the authority's own for none.
func Issue(names ...string) KeyPair {
	issuer, issuerKey := template(nil)
	subject, key := template(names)
	// Without a source of randomness, the signature is the deterministic one of RFC 6979.
	certificate := must(x509.CreateCertificate(nil, subject, issuer, key.Public(), issuerKey))
	return KeyPair{
		Certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		Key:         pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: must(x509.MarshalECPrivateKey(key))}),
	}
}

func template(names []string) (*x509.Certificate, *ecdsa.PrivateKey) {
	seed := sha256.Sum256([]byte(strings.Join(names, " ")))
	seed[0] = 1 // Below the order of the curve, and not zero.
	c := &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(seed[:16]), Subject: pkix.Name{CommonName: authorityName}, DNSNames: names,
		NotBefore: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign, BasicConstraintsValid: true, IsCA: true,
	}
	if len(names) > 0 {
		c.Subject.CommonName, c.IsCA, c.KeyUsage = names[0], false, x509.KeyUsageDigitalSignature
		c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	}
	return c, must(ecdsa.ParseRawPrivateKey(elliptic.P256(), seed[:]))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
