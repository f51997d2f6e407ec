package kinds

import (
	"slices"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/fields"
)

type signingRequest = certificatesv1.CertificateSigningRequest

var certificateSigningRequest = define(definition[*signingRequest]{
	version: certificatesv1.SchemeGroupVersion, resource: "certificatesigningrequests", shortNames: []string{"csr"},
	clusterScoped: true, validName: anyPathSegment,
	prepareCreate: func(r *signingRequest) {
		r.Spec.Username, r.Spec.Groups, r.Spec.UID, r.Spec.Extra = caller.Username, slices.Clone(caller.Groups), "", nil
	},
	prepareUpdate: func(r, old *signingRequest) { r.Spec = old.Spec },
	validate:      func(r *signingRequest, c *check) { c.requiredText(specPath.Child("signerName"), r.Spec.SignerName) },
	status: &subresource[*signingRequest]{prepare: func(r, old *signingRequest) {
		verdicts := slices.DeleteFunc(slices.Clone(old.Status.Conditions), func(c certificatesv1.CertificateSigningRequestCondition) bool { return !isVerdict(c) })
		r.Status.Conditions = append(verdicts, slices.DeleteFunc(slices.Clone(r.Status.Conditions), isVerdict)...)
		stampConditions(r)
	}},
	subresources: []subresource[*signingRequest]{{
		name:   "approval",
		resets: []string{"spec", "status.certificate"},
		prepare: func(r, old *signingRequest) {
			r.Spec, r.Status.Certificate = old.Spec, old.Status.Certificate
			stampConditions(r)
		},
	}},
	fields: func(r *signingRequest) fields.Set { return fields.Set{"spec.signerName": r.Spec.SignerName} },
})

// isVerdict says whether only the approval subresource may write the condition.
func isVerdict(c certificatesv1.CertificateSigningRequestCondition) bool {
	return c.Type == certificatesv1.CertificateApproved || c.Type == certificatesv1.CertificateDenied
}

func stampConditions(r *signingRequest) {
	for i := range r.Status.Conditions {
		fill(&r.Status.Conditions[i].LastUpdateTime, now())
		fill(&r.Status.Conditions[i].LastTransitionTime, now())
	}
}
