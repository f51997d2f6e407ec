// Package controller copies each Memo into a ConfigMap.
package controller

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	memosv1 "example.com/memos/api/v1"
)

var (
	passes = prometheus.NewCounter(prometheus.CounterOpts{Name: "memo_passes_total"})
	// archived has the Memos that --archive has made an archive for, which nothing deletes.
	archived = map[string]bool{}
)

func init() { metrics.Registry.MustRegister(passes) }

type Reconciler struct {
	client.Client
	// Extra goes into every ConfigMap, and so does the answer of Translator, if that is set.
	Extra      map[string]string
	Translator string
	Archive    bool
	// Ask, if set, gives one more value.
	Ask func(context.Context) (string, error)
}

func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	passes.Inc()
	memo := &memosv1.Memo{}
	if err := r.Get(ctx, request.NamespacedName, memo); err != nil || memo.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	data := map[string]string{"text": memo.Spec.Text, "author": memo.Spec.Author}
	maps.Copy(data, r.Extra)
	if r.Translator != "" {
		var err error
		if data["translation"], err = translate(ctx, r.Translator); err != nil {
			return ctrl.Result{}, err
		}
	}
	if r.Ask != nil {
		var err error
		if data["answer"], err = r.Ask(ctx); err != nil {
			return ctrl.Result{}, err
		}
	}
	if r.Archive && !archived[memo.Name] {
		if err := r.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: memo.Namespace, GenerateName: "archive-"}}); err != nil {
			return ctrl.Result{}, err
		}
		archived[memo.Name] = true
	}
	copied := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: memo.Namespace, Name: memo.Name}}
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, copied, func() error {
		copied.Data = data
		return ctrl.SetControllerReference(memo, copied, r.Scheme())
	})
	return ctrl.Result{}, err
}

func translate(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the translator answers %s", response.Status)
	}
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

// Defaulter gives each Memo an author.
type Defaulter struct{}

func (Defaulter) Default(_ context.Context, memo *memosv1.Memo) error {
	if memo.Spec.Author == "" {
		memo.Spec.Author = "anonymous"
	}
	return nil
}
