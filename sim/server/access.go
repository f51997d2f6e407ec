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
	signingKey  string // of the service accounts' tokens
	authority   []byte // as PEM
	certificate tls.Certificate
}

// newAccess signs the server's certificate with another, because rustls refuses an authority as a server.
func newAccess(address net.Addr) (access, error) {
	authority, err := certify(nil, &x509.Certificate{Subject: pkix.Name{CommonName: entryName}, IsCA: true, KeyUsage: x509.KeyUsageCertSign})
	if err != nil {
		return access{}, err
	}
	certificate, err := certify(&authority, &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.ParseIP(loopback)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
	return access{
		url: "https://" + address.String(), token: rand.Text(), signingKey: rand.Text(), certificate: certificate,
		authority: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Certificate[0]}),
	}, err
}

// certify makes a key and its certificate, which signs itself if there is no signer.
func certify(signer *tls.Certificate, template *x509.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("making a key: %w", err)
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.NotAfter, template.BasicConstraintsValid = time.Now().Add(-time.Hour), time.Now().Add(certificateLife), true
	der, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("making a certificate: %w", err)
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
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
