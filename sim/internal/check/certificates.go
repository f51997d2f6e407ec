package check

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// outlived finds a Secret of the operator's with a certificate whose authority went with a
// deleted Secret, although that has been made again.
func outlived(v *View, deletion *trace.Change) *Failure {
	was, wasSecret := deletion.Old.(*corev1.Secret)
	now, isSecret := v.Ledger.Get(deletion.Object).Object.(*corev1.Secret)
	if !wasSecret || !isSecret {
		return nil
	}
	old, current := certificatesIn(was), certificatesIn(now)
	for _, r := range v.Ledger.Live(func(r *state.Record) bool { return r.Creator == trace.ByOperator }) {
		secret, ok := r.Object.(*corev1.Secret)
		if ok && slices.ContainsFunc(certificatesIn(secret), func(c *x509.Certificate) bool { return !c.IsCA && isSigned(c, old) && !isSigned(c, current) }) {
			return &Failure{
				Check: Unrepaired, Cause: "authority renewed", Object: r.Ref, Question: true, Entries: v.Outcome.End.Entries,
				Message: fmt.Sprintf("someone deleted %s, which now has a new certificate authority, but %s keeps a certificate that the old one signed", deletion.Object, r.Ref),
			}
		}
	}
	return nil
}

// reissues reports whether a change gives a Secret a new certificate, but no new authority.
func reissues(c *trace.Change) bool {
	was, wasSecret := c.Old.(*corev1.Secret)
	is, isSecret := c.New.(*corev1.Secret)
	if !wasSecret || !isSecret {
		return false
	}
	old, current := certificatesIn(was), certificatesIn(is)
	isNew := func(c *x509.Certificate) bool { return !slices.ContainsFunc(old, c.Equal) }
	return slices.ContainsFunc(current, isNew) && !slices.ContainsFunc(current, func(c *x509.Certificate) bool { return c.IsCA && isNew(c) })
}

func certificatesIn(secret *corev1.Secret) (all []*x509.Certificate) {
	for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
		if parsed, err := cert.ParseCertsPEM(secret.Data[key]); err == nil {
			all = append(all, parsed...)
		}
	}
	return all
}

func isSigned(c *x509.Certificate, by []*x509.Certificate) bool {
	return slices.ContainsFunc(by, func(authority *x509.Certificate) bool {
		return bytes.Equal(c.RawIssuer, authority.RawSubject) && c.CheckSignatureFrom(authority) == nil
	})
}
