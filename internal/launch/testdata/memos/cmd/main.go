// The manager of an operator in kubebuilder's shape, which knows nothing of the simulator.
// Its flags switch on the habits that the tests are about.
package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	memosv1 "example.com/memos/api/v1"
	"example.com/memos/internal/controller"
)

var (
	scheme   = runtime.NewScheme()
	setupLog = ctrl.Log.WithName("setup")

	archive = flag.Bool("archive", false, "keep an archive of each memo")

	version = "dev"
)

func init() {
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(memosv1.AddToScheme(scheme))
}

func main() {
	probeAddress := flag.String("health-probe-bind-address", ":8081", "")
	certificates := flag.String("webhook-cert-path", "", "")
	elect := flag.Bool("leader-elect", false, "")
	settings := flag.String("settings", "", "the folder of the settings")
	translator := flag.String("translator", "", "the URL of a service to call in each reconcile")
	folders := flag.Bool("folders", false, "watch Folders too")
	reads := flag.String("read", "", "what to list in each reconcile: folders, gateways of another project, or unregistered for a type that the scheme lacks")
	command := flag.String("exec", "", "a command to run in the Pod db in each reconcile")
	template := flag.String("template", "", "a file of the image, without which no reconcile works")
	tool := flag.String("tool", "", "how each reconcile uses a program: optional, required or started")
	reach := flag.String("reach", "", "a file and an address, with a comma between, to try to reach")
	released := flag.Bool("released", false, "refuse to run unless the linker has set the version")
	fuse := flag.Duration("panic-after", 0, "")
	logs := zap.Options{Development: true}
	logs.BindFlags(flag.CommandLine)
	flag.Parse()
	ctrl.SetLogger(zap.New(zap.UseFlagOptions(&logs)))

	if *settings == "" {
		must(errors.New("--settings is required"), "unable to read the settings")
	}
	if *released && version == "dev" {
		must(errors.New("no version"), "this is no release")
	}
	if *fuse < 0 {
		panic(errors.New("--panic-after cannot be negative"))
	}
	greeting, err := os.ReadFile(filepath.Join(*settings, "greeting"))
	must(err, "unable to read the settings")
	namespace, _ := syscall.Getenv("POD_NAMESPACE") // As some libraries of flags ask.
	extra := map[string]string{"greeting": string(greeting), "namespace": namespace}
	if *reach != "" {
		lookAround(*reach, extra)
	}
	if *fuse > 0 {
		time.AfterFunc(*fuse, func() { panic("the fuse has burnt down") })
	}

	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Scheme: scheme, Metrics: metricsserver.Options{BindAddress: ":8443", SecureServing: true},
		WebhookServer:          webhook.NewServer(webhook.Options{CertDir: *certificates}),
		HealthProbeBindAddress: *probeAddress, LeaderElection: *elect, LeaderElectionID: "memos.example.com",
	})
	must(err, "unable to start manager")
	builder := ctrl.NewControllerManagedBy(mgr).For(&memosv1.Memo{}).Owns(&corev1.ConfigMap{})
	// A predicate has the container's variables too.
	builder = builder.WithEventFilter(predicate.NewPredicateFuncs(func(client.Object) bool { return os.Getenv("POD_NAMESPACE") == extra["namespace"] }))
	if *folders {
		folder := &unstructured.Unstructured{}
		folder.SetGroupVersionKind(memosv1.GroupVersion.WithKind("Folder"))
		builder = builder.Watches(folder, &handler.Funcs{})
	}
	reconciler := &controller.Reconciler{Client: mgr.GetClient(), Extra: extra, Translator: *translator, Archive: *archive}
	if *command != "" {
		reconciler.Ask = func(ctx context.Context) (string, error) { return run(ctx, *command) }
	}
	if *reads != "" {
		var list client.ObjectList = &apiextensionsv1.CustomResourceDefinitionList{}
		if *reads == "folders" {
			list = &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": memosv1.GroupVersion.String(), "kind": "FolderList"}}
		} else if *reads == "gateways" {
			list = &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "mesh.k8s.io/v2", "kind": "GatewayList"}}
		}
		reconciler.Ask = func(ctx context.Context) (string, error) { return "", mgr.GetAPIReader().List(ctx, list) }
	}
	if *template != "" {
		reconciler.Ask = load(*template)
	}
	if *tool != "" {
		reconciler.Ask = withTool(*tool)
	}
	must(builder.Complete(reconciler), "unable to create controller")
	must(ctrl.NewWebhookManagedBy(mgr, &memosv1.Memo{}).WithDefaulter(controller.Defaulter{}).Complete(), "unable to create webhook")
	must(mgr.AddHealthzCheck("healthz", healthz.Ping), "unable to set up health check")
	must(mgr.AddReadyzCheck("readyz", mgr.GetWebhookServer().StartedChecker()), "unable to set up ready check")
	must(mgr.Start(ctrl.SetupSignalHandler()), "problem running manager")
}

func must(err error, message string) {
	if err != nil {
		setupLog.Error(err, message)
		os.Exit(1)
	}
}
