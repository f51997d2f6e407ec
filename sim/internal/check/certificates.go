package check

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/reconsim/reconsim/sim/internal/phrase"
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

// misnamedCertificate finds one that is for other names than in a fresh install. States leave certificates out, as they differ in every run.
func misnamedCertificate(o *Outcome, r Rest, lab Lab) *Failure {
	names := certifiedNames(o.History[:r.Changes])
	if len(names) == 0 {
		return nil
	}
	fresh := freshLike(o, r, lab)
	if fresh == nil {
		return nil
	}
	usual := certifiedNames(fresh.History[:fresh.End.Changes])
	for _, c := range o.History[:r.Changes] {
		if is, was := names[c.Object], usual[c.Object]; is != nil && was != nil && !slices.Equal(is, was) {
			return &Failure{
				Check: History, Cause: "certificate names", Object: c.Object, Field: "data", Run: o, Entries: r.Entries, Question: true, Compared: true,
				Message: fmt.Sprintf("the certificate in %s is for %s, but for %s in a fresh install of the same objects", c.Object, phrase.List(is), phrase.List(was)),
			}
		}
	}
	return nil
}

// certifiedNames returns the DNS names in the certificates of each Secret that an operator was the last to write.
func certifiedNames(history []*trace.Change) map[trace.Ref][]string {
	all := map[trace.Ref][]string{}
	for _, c := range history {
		delete(all, c.Object)
		if secret, ok := c.New.(*corev1.Secret); ok && c.By.Role == trace.ByOperator {
			for _, certificate := range certificatesIn(secret) {
				all[c.Object] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all[c.Object], certificate.DNSNames))))
			}
		}
	}
	return all
}

// reissues reports whether a field of a Secret is a certificate or a key, and a change gives that Secret a new certificate but no new authority.
func reissues(c *trace.Change, field string) bool {
	was, wasSecret := c.Old.(*corev1.Secret)
	is, isSecret := c.New.(*corev1.Secret)
	if !wasSecret || !isSecret || !bytes.Contains(is.Data[strings.TrimPrefix(field, "data.")], []byte("-----BEGIN ")) {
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
