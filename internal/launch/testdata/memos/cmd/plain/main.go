// A controller on client-go alone, which marks each ConfigMap that asks for it.
package main

import (
	"context"
	"flag"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
)

var (
	kubeconfig = flag.String("kubeconfig", "", "")
	master     = pflag.String("master", "", "")
	define     = flag.Bool("define", false, "create a CRD, and list its objects")
	announceIn = flag.String("announce-in", "", "a namespace in which to create a Secret at the start")
	copyTo     = flag.String("copy-to", "", "a namespace in which to create a Secret for each ConfigMap")
)

const tags = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "tags.example.com"},
"spec": {"group": "example.com", "scope": "Cluster", "names": {"kind": "Tag", "plural": "tags"},
"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}`

func init() { flag.Parse() }

func main() {
	pflag.CommandLine.AddGoFlagSet(flag.CommandLine)
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	config, err := clientcmd.BuildConfigFromFlags(*master, *kubeconfig)
	if err != nil {
		klog.Fatal(err)
	}
	client := kubernetes.NewForConfigOrDie(config)
	if *define {
		client.RESTClient().Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").SetHeader("Content-Type", "application/json").Body([]byte(tags)).Do(ctx)
		time.Sleep(time.Second)
		client.RESTClient().Get().AbsPath("/apis/example.com/v1/tags").Do(ctx)
	}
	note := func(namespace, name string) error {
		if namespace == "" {
			return nil
		}
		_, err := client.CoreV1().Secrets(namespace).Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	}
	_ = note(*announceIn, "started")
	factory := informers.NewSharedInformerFactory(client, 0)
	lister := factory.Core().V1().ConfigMaps().Lister()
	factory.Start(ctx.Done())
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		waiting, _ := lister.List(labels.SelectorFromSet(labels.Set{"marked": "no"}))
		for _, c := range waiting {
			if err := note(*copyTo, c.Name); err != nil {
				klog.Error(err)
				continue
			}
			patch := []byte(`{"metadata": {"labels": {"marked": "yes"}}}`)
			if _, err := client.CoreV1().ConfigMaps(c.Namespace).Patch(ctx, c.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
				klog.Error(err)
			}
		}
	}, 10*time.Second)
}
