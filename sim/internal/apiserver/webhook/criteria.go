package webhook

import (
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// Criteria say which writes a webhook, a policy or a policy's binding is for.
type Criteria struct {
	wanted, excluded    []registrationv1.NamedRuleWithOperations
	exact               bool
	namespaces, objects labels.Selector
}

// NewCriteria reads the fields that webhooks and policies have in common.
func NewCriteria(m registrationv1.MatchResources) Criteria {
	return Criteria{
		wanted: m.ResourceRules, excluded: m.ExcludeResourceRules, exact: ptr.Deref(m.MatchPolicy, "") == registrationv1.Exact,
		namespaces: selector(m.NamespaceSelector), objects: selector(m.ObjectSelector),
	}
}

// Match returns the version in which a review meets the criteria, if it does. With no rules, every resource does.
func (c Criteria) Match(r *Review) (version Version, ok bool) {
	if !c.selectsNamespace(r) || !c.selects(r.Object) && !c.selects(r.Old) {
		return version, false
	}
	if _, excluded := c.firstVersion(c.excluded, r); excluded {
		return version, false
	}
	if len(c.wanted) == 0 {
		return r.Versions[0], true
	}
	return c.firstVersion(c.wanted, r)
}

func (c Criteria) firstVersion(listed []registrationv1.NamedRuleWithOperations, r *Review) (Version, bool) {
	for i, version := range r.Versions {
		if len(listed) == 0 || i > 0 && c.exact {
			break
		}
		attributes := r.attributes(version, nil, nil, nil)
		if rules.IsExemptAdmissionConfigurationResource(attributes) {
			break
		}
		for _, rule := range listed {
			matcher := rules.Matcher{Rule: rule.RuleWithOperations, Attr: attributes}
			if matcher.Matches() && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.Name)) {
				return version, true
			}
		}
	}
	return Version{}, false
}

// selector takes an absent selector as the empty one, which it defaults to.
func selector(s *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(s)
	if s == nil || err != nil {
		return labels.Everything()
	}
	return parsed
}

func (c Criteria) selects(obj codec.Object) bool {
	return c.objects.Empty() || obj != nil && c.objects.Matches(labels.Set(obj.GetLabels()))
}

func (c Criteria) selectsNamespace(r *Review) bool {
	switch {
	case r.aboutNamespace() && r.Object != nil:
		return c.namespaces.Matches(labels.Set(r.Object.GetLabels()))
	case r.aboutNamespace():
		return c.namespaces.Matches(labels.Set(r.Old.GetLabels()))
	}
	return r.Namespace == "" || c.namespaces.Matches(labels.Set(r.NamespaceLabels))
}
