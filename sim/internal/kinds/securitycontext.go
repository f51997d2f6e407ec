package kinds

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

func (c *check) podSecurityContext(path *field.Path, context *corev1.PodSecurityContext) {
	c.id(path.Child("runAsUser"), context.RunAsUser)
	c.id(path.Child("runAsGroup"), context.RunAsGroup)
	c.id(path.Child("fsGroup"), context.FSGroup)
	nilOrOneOf(c, path.Child("fsGroupChangePolicy"), context.FSGroupChangePolicy, corev1.FSGroupChangeAlways, corev1.FSGroupChangeOnRootMismatch)
	c.seccomp(path, context.SeccompProfile)
	c.appArmor(path, context.AppArmorProfile)
	for i := range context.SupplementalGroups {
		c.id(path.Child("supplementalGroups").Index(i), &context.SupplementalGroups[i])
	}
	nilOrOneOf(c, path.Child("supplementalGroupsPolicy"), context.SupplementalGroupsPolicy, corev1.SupplementalGroupsPolicyMerge, corev1.SupplementalGroupsPolicyStrict)
	nilOrOneOf(c, path.Child("seLinuxChangePolicy"), context.SELinuxChangePolicy, corev1.SELinuxChangePolicyMountOption, corev1.SELinuxChangePolicyRecursive)
	for i, sysctl := range context.Sysctls {
		c.requiredText(path.Child("sysctls").Index(i).Child("name"), sysctl.Name, sysctlName)
	}
}

func sysctlName(name string) []string {
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_./") != "" {
		return []string{"must consist of lower case letters, digits, '-' and '_', with '.' or '/' between its parts"}
	}
	return nil
}

func (c *check) appArmor(parent *field.Path, profile *corev1.AppArmorProfile) {
	if profile != nil {
		oneOf(c, parent.Child("appArmorProfile", "type"), profile.Type,
			corev1.AppArmorProfileTypeLocalhost, corev1.AppArmorProfileTypeRuntimeDefault, corev1.AppArmorProfileTypeUnconfined)
	}
}

func (c *check) securityContext(path *field.Path, context *corev1.SecurityContext) {
	if context == nil {
		return
	}
	c.id(path.Child("runAsUser"), context.RunAsUser)
	c.id(path.Child("runAsGroup"), context.RunAsGroup)
	c.seccomp(path, context.SeccompProfile)
	c.appArmor(path, context.AppArmorProfile)
	nilOrOneOf(c, path.Child("procMount"), context.ProcMount, corev1.DefaultProcMount, corev1.UnmaskedProcMount)
	if ptr.Deref(context.Privileged, false) && !ptr.Deref(context.AllowPrivilegeEscalation, true) {
		c.invalid(path, context, "cannot set `allowPrivilegeEscalation` to false and `privileged` to true")
	}
}

// id checks a user's or a group's number.
func (c *check) id(path *field.Path, id *int64) {
	if id != nil {
		c.invalid(path, *id, validation.IsValidUserID(*id)...)
	}
}

func (c *check) seccomp(parent *field.Path, profile *corev1.SeccompProfile) {
	if profile != nil {
		oneOf(c, parent.Child("seccompProfile", "type"), profile.Type,
			corev1.SeccompProfileTypeLocalhost, corev1.SeccompProfileTypeRuntimeDefault, corev1.SeccompProfileTypeUnconfined)
	}
}
