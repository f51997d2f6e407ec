package crd

import (
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Finalizer keeps a deleted CRD until its objects are gone.
const Finalizer = apiextensionsv1.CustomResourceCleanupFinalizer

type condition = apiextensionsv1.CustomResourceDefinitionCondition

// Established says whether the CRD is served.
func Established(c *CRD) bool {
	return apihelpers.IsCRDConditionTrue(c, apiextensionsv1.Established)
}

// NextStatus returns a shallow copy of c one step closer to being served, or nil if there is no
// step to take. As on the real server, names are accepted first, and the CRD is established next.
// The peers are all CRDs, c included.
func NextStatus(c *CRD, peers []*CRD) *CRD {
	next := *c
	next.Status = *c.Status.DeepCopy()
	names := namesCondition(c, peers)
	accepted := names.Status == apiextensionsv1.ConditionTrue
	if accepted {
		next.Status.AcceptedNames = c.Spec.Names
	}
	apihelpers.SetCRDCondition(&next, names)
	if !Established(c) {
		apihelpers.SetCRDCondition(&next, establishedCondition(c, accepted))
	}
	if digest(&next.Status) == digest(&c.Status) {
		return nil
	}
	return &next
}

func namesCondition(c *CRD, peers []*CRD) condition {
	for _, peer := range peers {
		if peer.Spec.Group != c.Spec.Group || peer.Name == c.Name {
			continue
		}
		if reason, name := clash(c.Spec.Names, peer.Status.AcceptedNames); reason != "" {
			return condition{Type: apiextensionsv1.NamesAccepted, Status: apiextensionsv1.ConditionFalse, Reason: reason, Message: fmt.Sprintf("%q is already in use", name)}
		}
	}
	return condition{Type: apiextensionsv1.NamesAccepted, Status: apiextensionsv1.ConditionTrue, Reason: "NoConflicts", Message: "no conflicts found"}
}

func clash(wanted, taken apiextensionsv1.CustomResourceDefinitionNames) (reason, name string) {
	kinds := []string{taken.Kind, taken.ListKind}
	resources := append([]string{taken.Plural, taken.Singular}, taken.ShortNames...)
	short := slices.IndexFunc(wanted.ShortNames, func(name string) bool { return slices.Contains(resources, name) })
	switch {
	case slices.Contains(kinds, wanted.ListKind):
		return "ListKindConflict", wanted.ListKind
	case slices.Contains(kinds, wanted.Kind):
		return "KindConflict", wanted.Kind
	case short >= 0:
		return "ShortNamesConflict", wanted.ShortNames[short]
	case slices.Contains(resources, wanted.Singular):
		return "SingularConflict", wanted.Singular
	case slices.Contains(resources, wanted.Plural):
		return "PluralConflict", wanted.Plural
	}
	return "", ""
}

func establishedCondition(c *CRD, accepted bool) condition {
	established := condition{Type: apiextensionsv1.Established, Status: apiextensionsv1.ConditionFalse, Reason: "NotAccepted", Message: "not all names are accepted"}
	if accepted {
		established.Reason, established.Message = "Installing", "the initial names have been accepted"
	}
	if accepted && apihelpers.IsCRDConditionTrue(c, apiextensionsv1.NamesAccepted) {
		established.Status, established.Reason = apiextensionsv1.ConditionTrue, "InitialNamesAccepted"
	}
	return established
}

func beginDeletion(c *CRD) {
	if !apihelpers.CRDHasFinalizer(c, Finalizer) {
		c.Finalizers = append(slices.Clip(c.Finalizers), Finalizer)
	}
	c.Status.Conditions = slices.Clone(c.Status.Conditions)
	apihelpers.SetCRDCondition(c, condition{
		Type: apiextensionsv1.Terminating, Status: apiextensionsv1.ConditionTrue,
		Reason: "InstanceDeletionPending", Message: "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon",
	})
}
