package webapp

import (
	"crypto/sha256"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// The shape functions set only the fields that this controller decides, so the
// server's defaults and other writers' fields survive and an unchanged spec
// causes no write.

const configHashAnnotation = "example.com/config-hash"

func podLabels(app *apis.WebApp) map[string]string {
	return map[string]string{"example.com/webapp": app.Name}
}

func shapeConfigMap(config *corev1.ConfigMap, app *apis.WebApp) {
	config.Data = app.Spec.Config
}

func shapeDeployment(deployment *appsv1.Deployment, app *apis.WebApp) {
	deployment.Spec.Replicas = app.Spec.Replicas
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: podLabels(app)}

	template := &deployment.Spec.Template
	template.Labels = podLabels(app)
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, configHashAnnotation, hash(app.Spec.Config))
	if len(template.Spec.Containers) == 0 {
		template.Spec.Containers = []corev1.Container{{Name: "web"}}
	}
	shapeContainer(&template.Spec.Containers[0], app)
}

func shapeContainer(container *corev1.Container, app *apis.WebApp) {
	container.Image = app.Spec.Image
	container.Ports = []corev1.ContainerPort{{Name: "http", ContainerPort: app.Spec.Port, Protocol: corev1.ProtocolTCP}}
	container.EnvFrom = []corev1.EnvFromSource{{
		ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: app.Name}},
	}}
}

func shapeService(service *corev1.Service, app *apis.WebApp) {
	service.Spec.Selector = podLabels(app)
	service.Spec.Ports = []corev1.ServicePort{{
		Name: "http", Port: 80, TargetPort: intstr.FromString("http"), Protocol: corev1.ProtocolTCP,
	}}
}

// hash is stable because fmt prints a map in the order of its keys.
func hash(config map[string]string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", config))
	return fmt.Sprintf("%x", sum[:8])
}
