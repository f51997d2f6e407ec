package project

import "testing"

func TestOfUnusualPlacesTheControllersComesFirst(t *testing.T) {
	root := tree(t, map[string]string{"config/agent/kustomization.yaml": "", "config/controller/kustomization.yaml": ""})
	want(t, "first", Relative(root, unusualPlaces(root)[0]), "config/controller")
}
