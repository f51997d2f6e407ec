// Package policy enforces ValidatingAdmissionPolicies.
//
// Expressions are compiled and evaluated by the real server's CEL library. Its dispatcher needs
// informers and changes its signatures from release to release, so policies, bindings and parameters
// are brought together here. There is no audit log: the action Audit and audit annotations do nothing.
package policy
