package kinds

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	metaPath   = field.NewPath("metadata")
	specPath   = field.NewPath("spec")
	statusPath = field.NewPath("status")
)

// A check gathers the errors of one validation. Their wording follows the real server's,
// because controllers and their tests match on it.
type check struct{ errs field.ErrorList }

func (c *check) add(errs ...*field.Error) { c.errs = append(c.errs, errs...) }

func (c *check) required(path *field.Path, detail string) { c.add(field.Required(path, detail)) }

func (c *check) forbidden(path *field.Path, detail string) { c.add(field.Forbidden(path, detail)) }

func (c *check) invalid(path *field.Path, value any, details ...string) {
	for _, detail := range details {
		c.add(field.Invalid(path, value, detail))
	}
}

// A textRule returns what is wrong with a value, as apimachinery's validation package does.
type textRule func(value string) []string

func (c *check) requiredText(path *field.Path, value string, rules ...textRule) {
	if value == "" {
		c.required(path, "")
	}
	c.optionalText(path, value, rules...)
}

func (c *check) optionalText(path *field.Path, value string, rules ...textRule) {
	for _, rule := range rules {
		if value != "" {
			c.invalid(path, value, rule(value)...)
		}
	}
}

// textIfSet holds even an empty text to the rule.
func (c *check) textIfSet(path *field.Path, value *string, rule textRule) {
	if value != nil {
		c.invalid(path, *value, rule(*value)...)
	}
}

func (c *check) port(path *field.Path, port int32) {
	c.invalid(path, port, validation.IsValidPortNum(int(port))...)
}

func (c *check) portOrName(path *field.Path, port intstr.IntOrString) {
	if port.Type == intstr.Int {
		c.port(path, port.IntVal)
		return
	}
	c.invalid(path, port.StrVal, validation.IsValidPortName(port.StrVal)...)
}

func (c *check) address(path *field.Path, ip string) {
	c.add(validation.IsValidIPForLegacyField(path, ip, false, nil)...)
}

func (c *check) cidr(path *field.Path, cidr string) {
	c.add(validation.IsValidCIDRForLegacyField(path, cidr, false, nil)...)
}

func (c *check) labels(path *field.Path, labels map[string]string) {
	c.addSorted(metavalidation.ValidateLabels(labels, path))
}

func (c *check) annotations(path *field.Path, annotations map[string]string) {
	c.addSorted(apivalidation.ValidateAnnotations(annotations, path))
}

func (c *check) selector(path *field.Path, selector *metav1.LabelSelector) {
	c.addSorted(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path))
}

func (c *check) finalizers(names []string) {
	for i, name := range names {
		c.invalid(metaPath.Child("finalizers").Index(i), name, finalizerName(name)...)
	}
}

func finalizerName(name string) []string {
	if name == "kubernetes" || name == metav1.FinalizerOrphanDependents || name == metav1.FinalizerDeleteDependents || strings.Contains(name, "/") {
		return nil
	}
	return []string{"name is neither a standard finalizer name nor is it fully qualified"}
}

// addSorted adds errors that were found by ranging over a map, whose order must not reach a message.
func (c *check) addSorted(errs field.ErrorList) {
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	c.add(errs...)
}

func (c *check) nonNegativeQuantity(path *field.Path, q resource.Quantity) {
	if q.Sign() < 0 {
		c.invalid(path, q.String(), apivalidation.IsNegativeErrorMsg)
	}
}

// countOrPercent checks a value such as maxSurge.
func (c *check) countOrPercent(path *field.Path, value *intstr.IntOrString) {
	switch {
	case value == nil:
	case value.Type == intstr.Int:
		nonNegative(c, path, &value.IntVal)
	default:
		c.invalid(path, *value, validation.IsValidPercent(value.StrVal)...)
	}
}

// share checks a value such as maxUnavailable.
func (c *check) share(path *field.Path, value *intstr.IntOrString) {
	c.countOrPercent(path, value)
	if value != nil && value.Type == intstr.String && magnitude(value) > 100 {
		c.invalid(path, *value, "must not be greater than 100%")
	}
}

// magnitude returns a count or a percentage, and 0 for anything else.
func magnitude(value *intstr.IntOrString) int {
	if value == nil {
		return 0
	}
	n, _ := strconv.Atoi(strings.TrimSuffix(value.String(), "%"))
	return n
}

// nonNegative accepts nil.
func nonNegative[N int32 | int64](c *check, path *field.Path, n *N) {
	if n != nil && *n < 0 {
		c.add(apivalidation.ValidateNonnegativeField(int64(*n), path)...)
	}
}

// positive accepts nil.
func positive[N int32 | int64](c *check, path *field.Path, n *N) {
	if n != nil && *n <= 0 {
		c.invalid(path, *n, "must be greater than zero")
	}
}

func oneOf[T ~string](c *check, path *field.Path, value T, allowed ...T) {
	if !slices.Contains(allowed, value) {
		c.add(field.NotSupported(path, value, allowed))
	}
}

func nilOrOneOf[T ~string](c *check, path *field.Path, value *T, allowed ...T) {
	if value != nil {
		oneOf(c, path, *value, allowed...)
	}
}

func immutable[T any](c *check, path *field.Path, value, old T) {
	if !same(value, old) {
		c.invalid(path, value, apivalidation.FieldImmutableErrorMsg)
	}
}

// A nameSet finds repeated names in a list.
type nameSet map[string]bool

func (s nameSet) claim(c *check, path *field.Path, name string) {
	if s[name] {
		c.add(field.Duplicate(path, name))
	}
	s[name] = true
}

// count returns how many of the conditions hold.
func count(conditions ...bool) int {
	n := 0
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

// anyPathSegment is the name rule of the kinds that accept whatever fits in a URL.
func anyPathSegment(name string, prefix bool) []string {
	if !prefix && (name == "." || name == "..") {
		return []string{"may not be '" + name + "'"}
	}
	if i := strings.IndexAny(name, "/%"); i >= 0 {
		return []string{"may not contain '" + name[i:i+1] + "'"}
	}
	return nil
}
