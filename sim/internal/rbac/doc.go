// Package rbac decides what a user may do, as Kubernetes' RBAC authorizer does.
//
// An [Authorizer] draws on three sources: the roles and bindings that a cluster stores, those that
// every cluster starts with, and a [Policy], which is the operators' manifests. It answers the
// forbidden check, access reviews and the served cluster alike.
//
// A Policy is read as manifests lie in a repository, before kustomize has named their namespace.
// So a Role in the operator's own namespace holds in every namespace, though never across them.
//
// There is no Node authorizer, and no rule is narrowed by a label or field selector other than a name.
package rbac
