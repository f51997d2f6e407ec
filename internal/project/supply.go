package project

import (
	"encoding/base64"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/input"
)

var certificateKind = schema.GroupKind{Group: "cert-manager.io", Kind: "Certificate"}

// servingFolder is where controller-runtime looks for a webhook's certificate, and where OLM mounts one.
const servingFolder = "/tmp/k8s-webhook-server/serving-certs"

// issue does cert-manager's work.
func (in *Installation) issue(certificates []input.Object) {
	for _, o := range certificates {
		secret, _, _ := unstructured.NestedString(o.Object, "spec", "secretName")
		names, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "dnsNames")
		if secret != "" {
			addCertificate(in.need("Secret", o.GetNamespace(), secret), append(names, "localhost"))
		}
	}
	for _, config := range in.clientConfigs() {
		if len(certificates) > 0 {
			config["caBundle"] = base64.StdEncoding.EncodeToString(deployed.Authority().Certificate)
		} else if text, _ := config["caBundle"].(string); strings.TrimSpace(text) == "" || text == "Cg==" {
			delete(config, "caBundle") // A placeholder, for the operator to replace.
		}
	}
}

func addCertificate(secret input.Object, names []string) {
	pair := deployed.Issue(names...)
	setKey(secret, "tls.crt", pair.Certificate)
	setKey(secret, "tls.key", pair.Key)
	setKey(secret, "ca.crt", deployed.Authority().Certificate)
}

func setKey(o input.Object, key string, value []byte) {
	text := string(value)
	if o.GetKind() == "Secret" {
		text = base64.StdEncoding.EncodeToString(value)
	}
	if _, ok := o.Object["data"].(map[string]any); !ok {
		delete(o.Object, "data")
	}
	_ = unstructured.SetNestedField(o.Object, text, "data", key) // Its data is a map now.
}

func (in *Installation) find(kind, namespace, name string) int {
	return slices.IndexFunc(in.Objects, func(o input.Object) bool {
		return o.GetKind() == kind && o.GetNamespace() == namespace && o.GetName() == name
	})
}

// need returns a core object, which it adds if it is missing.
func (in *Installation) need(kind, namespace, name string) input.Object {
	if in.find(kind, namespace, name) < 0 {
		in.Objects = append(in.Objects, newObject("v1", kind, namespace, name))
	}
	return in.Objects[in.find(kind, namespace, name)]
}

// A use is a reference of the Pod to a Secret or a ConfigMap, or to some of its keys.
type use struct {
	kind, name string
	optional   *bool
	keys       []corev1.KeyToPath
	mounted    bool
}

// supply makes up what the Pod cannot start without, and the manifests leave to whoever installs them.
func (in *Installation) supply() {
	in.mountServingCertificate()
	madeUp := map[string]bool{}
	for _, u := range usesOf(in.Pod) {
		what := u.kind + " " + u.name
		if ptr.Deref(u.optional, false) || in.find(u.kind, in.Pod.Namespace, u.name) >= 0 && !madeUp[what] {
			continue
		}
		if !madeUp[what] {
			in.note("The %s is made up, since the Pod needs it and the manifests lack it.", what)
		}
		madeUp[what], in.Unconfigured = true, in.Unconfigured || u.kind == "ConfigMap"
		o := in.need(u.kind, in.Pod.Namespace, u.name)
		for _, item := range u.keys {
			setKey(o, item.Key, []byte("made-up"))
		}
		if u.mounted && u.kind == "Secret" {
			addCertificate(o, in.serviceNames())
		}
	}
	if account := in.Pod.Spec.ServiceAccountName; account != "default" {
		in.need("ServiceAccount", in.Pod.Namespace, account)
	}
	in.supplyOwnPod()
}

// mountServingCertificate is for manifests that have webhooks and leave their certificate to OLM.
func (in *Installation) mountServingCertificate() {
	container := &in.Pod.Spec.Containers[0]
	mountsOne := slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return strings.Contains(m.MountPath+m.Name, "cert") })
	if mountsOne || in.Workload != "" && len(in.clientConfigs()) == 0 {
		return
	}
	const name = "made-up-serving-cert"
	addCertificate(in.need("Secret", in.Pod.Namespace, name), in.serviceNames())
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: servingFolder})
	in.Pod.Spec.Volumes = append(in.Pod.Spec.Volumes,
		corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}})
}

// supplyOwnPod adds the operator's Pod to the cluster, if the operator is told its name.
func (in *Installation) supplyOwnPod() {
	container := in.Pod.Spec.Containers[0]
	if !slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool {
		return v.ValueFrom != nil && v.ValueFrom.FieldRef != nil && v.ValueFrom.FieldRef.FieldPath == "metadata.name"
	}) {
		return
	}
	spec, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.PodSpec{ // A typed spec always converts.
		ServiceAccountName: in.Pod.Spec.ServiceAccountName, Containers: []corev1.Container{{Name: container.Name, Image: container.Image}},
	})
	pod := in.need("Pod", in.Pod.Namespace, in.Pod.Name)
	pod.SetLabels(in.Pod.Labels)
	pod.Object["spec"] = spec
}

func (in *Installation) serviceNames() []string {
	var names []string
	for _, service := range in.services() {
		name := service.Name + "." + service.Namespace + ".svc"
		names = append(names, name, name+".cluster.local")
	}
	return append(names, "localhost")
}

func usesOf(pod *corev1.Pod) (uses []use) {
	container := pod.Spec.Containers[0]
	for _, v := range container.Env {
		if from := v.ValueFrom; from != nil && from.SecretKeyRef != nil {
			uses = append(uses, use{"Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Optional, []corev1.KeyToPath{{Key: from.SecretKeyRef.Key}}, false})
		} else if from != nil && from.ConfigMapKeyRef != nil {
			uses = append(uses, use{"ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional, []corev1.KeyToPath{{Key: from.ConfigMapKeyRef.Key}}, false})
		}
	}
	for _, v := range pod.Spec.Volumes {
		if !slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == v.Name }) {
			continue
		}
		if s := v.Secret; s != nil {
			uses = append(uses, use{"Secret", s.SecretName, s.Optional, s.Items, true})
		} else if c := v.ConfigMap; c != nil {
			uses = append(uses, use{"ConfigMap", c.Name, c.Optional, c.Items, true})
		}
	}
	return uses
}
