//go:build hunt

package hunt_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// certify keeps a key pair in a Secret, and issues a new one if that is not sound. With no signer it signs itself.
func (p pass) certify(ctx context.Context, suffix, name string, signer *tls.Certificate, isSound func(*x509.Certificate) bool) (*tls.Certificate, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: p.app.GetNamespace(), Name: p.app.GetName() + suffix}}
	_, err := controllerutil.CreateOrUpdate(ctx, p.GetClient(), secret, func() error {
		if pair, err := tls.X509KeyPair(secret.Data["crt"], secret.Data["key"]); err == nil && isSound(pair.Leaf) {
			return nil
		}
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: suffix}, DNSNames: []string{name},
			NotAfter: time.Now().AddDate(1, 0, 0), IsCA: signer == nil, BasicConstraintsValid: true,
		}
		public, private, errKey := ed25519.GenerateKey(rand.Reader)
		if signer == nil {
			signer = &tls.Certificate{Leaf: template, PrivateKey: private}
		}
		crt, errCrt := x509.CreateCertificate(rand.Reader, template, signer.Leaf, public, signer.PrivateKey)
		key, err := x509.MarshalPKCS8PrivateKey(private)
		secret.Data = map[string][]byte{"crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: crt}), "key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})}
		return errors.Join(errKey, errCrt, err, ctrl.SetControllerReference(p.app, secret, p.GetScheme()))
	})
	pair, errPair := tls.X509KeyPair(secret.Data["crt"], secret.Data["key"])
	return &pair, errors.Join(err, errPair)
}

// From https://github.com/openshift/hypershift/pull/9324.
func keepsItsCertificate(ctx context.Context, p pass) (ctrl.Result, error) {
	if p.app.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, nil
	}
	ca, err := p.certify(ctx, "-ca", "authority", nil, func(*x509.Certificate) bool { return true })
	if err == nil {
		_, err = p.certify(ctx, "-tls", hash(p.image()), ca, func(c *x509.Certificate) bool {
			return p.buggy || c.CheckSignatureFrom(ca.Leaf) == nil && c.DNSNames[0] == hash(p.image())
		})
	}
	return ctrl.Result{}, err
}

var _ = It("A hunt asks about a certificate that outlives its authority or its names, and not about one that an edit renews", func() {
	outlived := about("unrepaired", "someone deleted Secret shop-ca, which now has a new certificate authority, but Secret shop-tls keeps")
	Expect(reduction(keepsItsCertificate).hunt(true, 60, sim.OnlyFaults("tamper")).Questions).To(ContainElements(outlived, about("history", "after editing spec.image, the certificate in Secret shop-tls is for")))
	Expect(reduction(keepsItsCertificate).hunt(false, 60, sim.OnlyFaults("tamper")).Questions).NotTo(ContainElement(Or(outlived, HaveField("Check", "history"))))
})

// From https://github.com/cryostatio/cryostat-operator/issues/1463.
func passwordWithoutARollout(ctx context.Context, p pass) (ctrl.Result, error) {
	secret := &corev1.Secret{}
	if err := p.ensure(ctx, secret, func() {
		if secret.Data == nil {
			secret.Data = map[string][]byte{"PASSWORD": []byte(rand.Text())}
		}
	}); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, p.deploy(ctx, func(c *corev1.Container) {
		c.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}}}}
		if !p.buggy {
			c.Args = []string{string(secret.UID)}
		}
	})
}

var _ = It("A hunt asks about a Pod that outlives its password", func() {
	kept := about("unrepaired", "someone deleted Secret shop, which now has other data, but Pod shop-")
	Expect(reduction(passwordWithoutARollout).hunt(true, 80, sim.OnlyFaults("tamper")).Questions).To(ContainElement(kept))
	Expect(reduction(passwordWithoutARollout).hunt(false, 80, sim.OnlyFaults("tamper")).Questions).NotTo(ContainElement(kept))
})

// From https://github.com/cloudnative-pg/cloudnative-pg/pull/10053.
func missingTakenForEmpty(ctx context.Context, p pass) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: time.Minute}, p.routed(ctx, func(name string) error {
		secret := &corev1.Secret{}
		if err := p.GetClient().Get(ctx, client.ObjectKey{Namespace: p.app.GetNamespace(), Name: "password"}, secret); err != nil && !p.buggy {
			return client.IgnoreNotFound(err)
		}
		return p.routes.Put(ctx, p.app, name, hash(string(secret.Data["password"])))
	})
}

var _ = It("A hunt asks about what is rewritten while a Secret is missing", func() {
	questions := func(buggy bool) []reports.Finding {
		password := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "password"}, StringData: map[string]string{"password": "correct horse"}}
		return hunt(reduction(missingTakenForEmpty).config(buggy, 50, sim.NoFaults()), password, shop).Questions
	}
	Expect(questions(true)).To(ContainElement(about("needless-delete", "while Secret password was missing")))
	Expect(questions(false)).NotTo(ContainElement(HaveField("Check", "needless-delete")))
})
