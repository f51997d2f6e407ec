package main

import (
	"fmt"

	ctrl "example.com/manager"
)

func main() { fmt.Println(run()) }

func run() error {
	types := ctrl.NewScheme()
	if err := ctrl.AddToScheme(types); err != nil {
		return fmt.Errorf("types: %w", err)
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{Scheme: types})
	if err != nil {
		return err
	}
	for _, r := range []*ctrl.Reconciler{{Scheme: types, Cloud: config}} {
		if err := r.SetupWithManager(nil, mgr); err != nil {
			return err
		}
	}
	return mgr.Start(nil)
}
