package main

import (
	"flag"
	"log"
	"os"
	"strings"
	"time"

	ctrl "example.com/manager"
)

var (
	scheme = ctrl.NewScheme()
	unused = strings.ToUpper("left behind")
)

func init() {
	ctrl.AddToScheme(scheme)
	log.Print(unused)
}

func main() {
	var address, image string
	var period time.Duration
	flag.StringVar(&address, "address", ":8080", "")
	flag.StringVar(&image, "image", defaultImage, "")
	flag.DurationVar(&period, "period", time.Minute, "")
	workers := flag.Int("workers", 2, "")
	flag.Parse()

	config := ctrl.GetConfigOrDie()
	options := ctrl.Options{Scheme: scheme, Address: address, Cache: period}
	m, err := ctrl.NewManager(config, options)
	if err != nil {
		log.Fatal(err)
	}
	ctx := ctrl.SetupSignalHandler()
	store, name, err := newCloud(config)
	if err != nil {
		log.Print(err, name)
		os.Exit(1)
	}
	store.warm()
	err = (&ctrl.Reconciler{Scheme: scheme, Image: image, Workers: *workers, Cloud: store}).SetupWithManager(ctx, m)
	if err != nil {
		log.Fatal(err)
	}
	if os.Getenv("ENABLE_WEBHOOKS") != "false" {
		if err := ctrl.SetupWebhook(m); err != nil {
			os.Exit(1)
		}
	}
	if m.GetScheme() == nil {
		os.Exit(2)
	}
	var metricsCertWatcher any
	if metricsCertWatcher != nil {
		_ = m.Add(metricsCertWatcher)
	}
	if err := m.AddHealthzCheck(); err != nil {
		os.Exit(1)
	}
	if err := m.Start(ctx); err != nil {
		os.Exit(1)
	}
}
