// Package deploy holds templates that run one campaign as shards on many machines:
// Jobs for Kubernetes, and workflows for GitHub Actions. docs/ci.md explains them.
// Its only Go code is the test that gives the Jobs to a real control plane.
package deploy
