package main

import ctrl "example.com/manager"

const defaultImage = "web:1"

type cloud struct{ scheme *ctrl.Scheme }

func (c *cloud) warm() {}

func newCloud(*ctrl.Config) (*cloud, string, error) { return &cloud{scheme: scheme}, "", nil }

func neverCalled() {}
