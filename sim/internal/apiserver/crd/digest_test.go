package crd

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"
)

func convertedBy(g Gomega, bundle []byte, field string) *CRD {
	c := &CRD{}
	g.Expect(yaml.Unmarshal([]byte(`
metadata: {name: things.example.com, resourceVersion: "1"}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Thing, plural: things}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: `+field+`}}}}]
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: b}}}}
status: {conditions: [{type: Established, status: "True"}]}`), c)).To(Succeed())
	c.Spec.Conversion.Webhook.ClientConfig.CABundle = bundle
	fillDefaults(c)
	c.Status.AcceptedNames, c.Status.StoredVersions = c.Spec.Names, []string{"v1"}
	return c
}

func TestANewCertificateIsJudgedAndCompilesNothing(t *testing.T) {
	g := NewWithT(t)
	first, _, err := cert.GenerateSelfSignedCertKey("first", nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	old, renewed := convertedBy(g, first, `{type: string}`), convertedBy(g, append(first, first...), `{type: string}`)
	g.Expect(validateChanged(renewed, old)).To(BeEmpty())
	g.Expect(validateChanged(convertedBy(g, []byte("junk"), `{type: string}`), old).ToAggregate()).To(MatchError(ContainSubstring("caBundle")))
	g.Expect(validateChanged(convertedBy(g, first, `{type: text}`), old).ToAggregate()).To(MatchError(ContainSubstring("size")))

	g.Expect(Define(renewed).Storage).To(BeIdenticalTo(Define(old).Storage))
	g.Expect(Define(renewed).Webhook).To(Equal(renewed.Spec.Conversion.Webhook))
	g.Expect(Define(convertedBy(g, first, `{type: integer}`)).Storage).NotTo(BeIdenticalTo(Define(old).Storage))
}
