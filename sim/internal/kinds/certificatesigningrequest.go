package kinds

import (
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/fields"
)

type signingRequest = certificatesv1.CertificateSigningRequest

var certificateSigningRequest = define(definition[*signingRequest]{
	version: certificatesv1.SchemeGroupVersion, resource: "certificatesigningrequests", shortNames: []string{"csr"},
	clusterScoped: true, validName: anyPathSegment,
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

// NoteRequester records who makes a new CertificateSigningRequest, and leaves other objects alone.
func NoteRequester(obj Object, requester func() authenticationv1.UserInfo) {
	if r, ok := obj.(*signingRequest); ok {
		user := requester()
		r.Spec.Username, r.Spec.Groups, r.Spec.UID, r.Spec.Extra = user.Username, user.Groups, user.UID, nil
		for key, values := range user.Extra {
			put(&r.Spec.Extra, key, certificatesv1.ExtraValue(values))
		}
	}
}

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
