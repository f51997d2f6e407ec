package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"time"
)

const certificateLife = 365 * 24 * time.Hour

// access is what a client needs to reach one server, and the server to prove itself. It is never reused.
type access struct {
	url, token  string
	authority   []byte // the certificate as PEM: it signs itself
	certificate tls.Certificate
}

func newAccess(address net.Addr) (access, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return access{}, fmt.Errorf("making a key: %w", err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: entryName}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.ParseIP(loopback)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(certificateLife),
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return access{}, fmt.Errorf("making a certificate: %w", err)
	}
	return access{
		url: "https://" + address.String(), token: rand.Text(),
		authority:   pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		certificate: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key},
	}, nil
}

// trusting returns a client's TLS configuration that accepts only certificates signed by the bundle.
func trusting(bundle []byte) *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
}

func isLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// isOwnAuthority says whether newAccess made a certificate.
func isOwnAuthority(authority []byte) bool {
	block, _ := pem.Decode(authority)
	if block == nil {
		return false
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	return err == nil && certificate.Subject.CommonName == entryName
}
