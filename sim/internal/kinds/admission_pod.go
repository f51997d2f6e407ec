package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/utils/ptr"
)

func (s *State) admitPod(p, old *corev1.Pod) error {
	tolerateNodeTrouble(&p.Spec)
	if old != nil {
		fill(&p.Spec.Priority, old.Spec.Priority)
		fill(&p.Spec.PreemptionPolicy, old.Spec.PreemptionPolicy)
		return nil
	}
	s.defaultResources(p)
	if err := s.assignServiceAccount(p); err != nil {
		return err
	}
	if err := s.assignPriority(&p.Spec); err != nil {
		return err
	}
	return s.applyRuntimeClass(&p.Spec)
}

// tolerateNodeTrouble lets a Pod stay for five minutes on a Node that is not ready or unreachable.
func tolerateNodeTrouble(spec *corev1.PodSpec) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		covers := func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}
		if !slices.ContainsFunc(spec.Tolerations, covers) {
			spec.Tolerations = append(slices.Clip(spec.Tolerations), corev1.Toleration{
				Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: ptr.To[int64](300),
			})
		}
	}
}

// systemPriorities are the classes that every cluster has.
var systemPriorities = map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

func (s *State) assignPriority(spec *corev1.PodSpec) error {
	class, err := s.priorityClassFor(spec.PriorityClassName)
	if err != nil {
		return err
	}
	if spec.Priority != nil && *spec.Priority != class.Value {
		return fmt.Errorf("the integer value of priority (%d) must not be provided in pod spec; "+
			"priority admission controller computed %d from the given PriorityClass name", *spec.Priority, class.Value)
	}
	policy := ptr.Deref(class.PreemptionPolicy, corev1.PreemptLowerPriority)
	if spec.PreemptionPolicy != nil && *spec.PreemptionPolicy != policy {
		return fmt.Errorf("the string value of PreemptionPolicy (%s) must not be provided in pod spec; "+
			"priority admission controller computed %s from the given PriorityClass name", *spec.PreemptionPolicy, policy)
	}
	spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = class.Name, ptr.To(class.Value), &policy
	return nil
}

func (s *State) priorityClassFor(name string) (*schedulingv1.PriorityClass, error) {
	value, system := systemPriorities[name]
	implied := &schedulingv1.PriorityClass{Value: value}
	implied.Name = name
	if name == "" {
		global, _ := s.newest(priorityClass, func(obj Object) bool { return obj.(*schedulingv1.PriorityClass).GlobalDefault }).(*schedulingv1.PriorityClass)
		return cmp.Or(global, implied), nil
	}
	if class, ok := s.get(priorityClass, "", name); ok {
		return class.(*schedulingv1.PriorityClass), nil
	}
	if !system {
		return nil, fmt.Errorf("no PriorityClass with name %s was found", name)
	}
	return implied, nil
}

// TokenVolumePrefix begins the name of the volume that admission gives a Pod for its account's token.
const TokenVolumePrefix = "kube-api-access-"

const (
	defaultAccount = "default"
	tokenMountPath = "/var/run/secrets/kubernetes.io/serviceaccount"
)

// assignServiceAccount takes the default account as given, even before its controller has made
// it. The real server waits a few seconds for it, which comes to the same.
func (s *State) assignServiceAccount(p *corev1.Pod) error {
	if s.NoServiceAccounts {
		return nil
	}
	name := cmp.Or(p.Spec.ServiceAccountName, defaultAccount)
	p.Spec.ServiceAccountName, p.Spec.DeprecatedServiceAccount = name, name
	account := &corev1.ServiceAccount{}
	if found, ok := s.get(serviceAccount, p.Namespace, name); ok {
		account = found.(*corev1.ServiceAccount)
	} else if name != defaultAccount {
		return fmt.Errorf("error looking up service account %s/%s: serviceaccount %q not found", p.Namespace, name, name)
	}
	if len(p.Spec.ImagePullSecrets) == 0 {
		p.Spec.ImagePullSecrets = slices.Clone(account.ImagePullSecrets)
	}
	if ptr.Deref(cmp.Or(p.Spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken), true) {
		mountToken(&p.Spec, TokenVolumePrefix+s.suffixFor(p))
	}
	return nil
}

// suffixFor returns five characters that look random, and depend on the seed and the Pod's name alone.
func (s *State) suffixFor(p *corev1.Pod) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	suffix, n := make([]byte, 5), s.hash(p)
	for i := range suffix {
		suffix[i], n = alphabet[n%uint64(len(alphabet))], n/uint64(len(alphabet))
	}
	return string(suffix)
}

func mountToken(spec *corev1.PodSpec, name string) {
	existing := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, TokenVolumePrefix) })
	if existing >= 0 {
		name = spec.Volumes[existing].Name
	}
	mounted := false
	eachContainer(spec, func(c *corev1.Container) {
		if !slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == tokenMountPath }) {
			c.VolumeMounts = append(slices.Clip(c.VolumeMounts), corev1.VolumeMount{Name: name, ReadOnly: true, MountPath: tokenMountPath})
			mounted = true
		}
	})
	if mounted && existing < 0 {
		spec.Volumes = append(slices.Clip(spec.Volumes), corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: tokenProjection()}})
	}
}

func tokenProjection() *corev1.ProjectedVolumeSource {
	return &corev1.ProjectedVolumeSource{
		DefaultMode: ptr.To(corev1.ProjectedVolumeSourceDefaultMode),
		Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: ptr.To[int64](3607)}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"},
				Items:                []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
			}},
			{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{
				{Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"}},
			}}},
		},
	}
}
