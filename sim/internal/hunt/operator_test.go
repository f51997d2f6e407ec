package hunt_test

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/sim"
)

// A habit is one way in which the operator of Apps departs from the plain one.
type habit string

const (
	plain            habit = ""
	mergesSelector   habit = "merges the node selector into the stored one"
	awaitsRollout    habit = "makes no change while a rollout is under way"
	createsOnce      habit = "leaves its child to the user once it is made"
	ignoresSelector  habit = "never reads the node selector"
	givesUpOnSecret  habit = "does not retry when the Secret is missing"
	sharesOneChild   habit = "names the child after nothing"
	sharesLabels     habit = "gives all Pods the same labels"
	assumesSelector  habit = "dereferences the node selector"
	refusesSelectors habit = "returns an error for a node selector"
	needsSettings    habit = "reads settings that another installation brings"
	forgetsSettings  habit = "reads its own settings, and never makes them"
	editsCache       habit = "labels the cache's own object in a predicate"
	needsPrimary     habit = "returns an error until there is an App named primary"
	awaitsTask       habit = "returns an error until a Pod of its own has succeeded"
	stampsChild      habit = "writes the time on its child in every pass"
	notesWithChild   habit = "makes a ConfigMap only in the pass that creates the child"
)

func app(spec map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "App", "metadata": map[string]any{"name": "shop"}, "spec": spec,
	}}
}

// operator gives each App a ReplicationController with no Pods, so runs are short.
func (h habit) operator() sim.Operator {
	return sim.Manager("apps", func(mgr ctrl.Manager) error {
		admit := predicate.NewPredicateFuncs(func(o client.Object) bool {
			if h == editsCache {
				o.SetLabels(map[string]string{"seen": "yes"})
			}
			return true
		})
		return ctrl.NewControllerManagedBy(mgr).For(app(nil), builder.WithPredicates(admit)).Owns(&corev1.ReplicationController{}).
			Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				a := app(nil)
				if err := mgr.GetClient().Get(ctx, req.NamespacedName, a); err != nil || a.GetDeletionTimestamp() != nil {
					return ctrl.Result{}, client.IgnoreNotFound(err)
				}
				return ctrl.Result{}, h.sync(ctx, mgr, a)
			}))
	})
}

func (h habit) sync(ctx context.Context, mgr ctrl.Manager, a *unstructured.Unstructured) error {
	image, _, _ := unstructured.NestedString(a.Object, "spec", "image")
	secret, _, _ := unstructured.NestedString(a.Object, "spec", "secretName")
	selector, _, _ := unstructured.NestedStringMap(a.Object, "spec", "nodeSelector")
	if name := map[habit]string{needsSettings: "platform", forgetsSettings: a.GetName() + "-settings"}[h]; name != "" {
		return mgr.GetClient().Get(ctx, client.ObjectKey{Namespace: a.GetNamespace(), Name: name}, &corev1.ConfigMap{})
	}
	switch {
	case h == needsPrimary && mgr.GetClient().Get(ctx, client.ObjectKey{Namespace: a.GetNamespace(), Name: "primary"}, app(nil)) != nil:
		return errors.New("there is no primary")
	case h == assumesSelector:
		_ = a.Object["spec"].(map[string]any)["nodeSelector"].(map[string]any)
	case h == awaitsTask:
		task := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: a.GetNamespace(), Name: "task"}}
		task.Spec = corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "task", Image: "task"}}}
		if _, err := controllerutil.CreateOrUpdate(ctx, mgr.GetClient(), task, func() error { return nil }); err != nil || task.Status.Phase != corev1.PodSucceeded {
			return errors.Join(err, errors.New("the task has not ended"))
		}
	case h == refusesSelectors && selector != nil:
		return errors.New("node selectors are not supported")
	case h == ignoresSelector:
		selector = nil
	}
	if secret != "" {
		if err := mgr.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: a.GetNamespace(), Name: secret}, &corev1.Secret{}); err != nil {
			if h == givesUpOnSecret {
				return client.IgnoreNotFound(err)
			}
			return err
		}
	}
	child := &corev1.ReplicationController{ObjectMeta: metav1.ObjectMeta{Namespace: a.GetNamespace(), Name: a.GetName()}}
	if h == sharesOneChild {
		child.Name = "app"
	}
	done, err := controllerutil.CreateOrUpdate(ctx, mgr.GetClient(), child, func() error {
		if stored := child.Spec.Template; stored != nil &&
			(h == createsOnce || h == sharesOneChild && !metav1.IsControlledBy(child, a) || h == awaitsRollout && strings.Contains(stored.Spec.Containers[0].Image, "never-ready")) {
			return nil
		} else if stored != nil && h == mergesSelector && stored.Spec.NodeSelector != nil {
			maps.Copy(stored.Spec.NodeSelector, selector)
			selector = stored.Spec.NodeSelector
		}
		if shape(child, image, secret, selector); h == sharesLabels {
			child.Spec.Template.Labels["app"] = "app"
		}
		if h == stampsChild {
			metav1.SetMetaDataAnnotation(&child.ObjectMeta, "example.com/seen", time.Now().Format(time.RFC3339))
		}
		return ctrl.SetControllerReference(a, child, mgr.GetScheme())
	})
	if err == nil && h == notesWithChild && done == controllerutil.OperationResultCreated {
		note := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: a.GetNamespace(), Name: a.GetName(), OwnerReferences: child.OwnerReferences}}
		return client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, note))
	}
	return err
}

func shape(child *corev1.ReplicationController, image, secret string, selector map[string]string) {
	if child.Spec.Template == nil {
		child.Spec.Replicas = new(int32)
		child.Spec.Template = &corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": child.Name}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}},
		}
	}
	pod := &child.Spec.Template.Spec
	pod.Containers[0].Image, pod.NodeSelector, pod.ImagePullSecrets = image, selector, nil
	if secret != "" {
		pod.ImagePullSecrets = []corev1.LocalObjectReference{{Name: secret}}
	}
}

// creatingAtStart creates an object once in each start, and exits with what sift leaves of the error.
func creatingAtStart(object client.Object, sift func(error) error) sim.Operator {
	return sim.Manager("defaults", func(mgr ctrl.Manager) error {
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			return sift(client.NewNamespacedClient(mgr.GetClient(), "default").Create(ctx, object.DeepCopyObject().(client.Object)))
		}))
	})
}
