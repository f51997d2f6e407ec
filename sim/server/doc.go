// Package server runs the simulated cluster in real time, on a loopback port.
//
// It is the cluster that package sim tests against, with its built-in controllers and, unless
// [Faults] are asked for, undisturbed: for kubectl, for controllers in other languages, and for suites written for envtest.
// [Start] starts one, and [Environment] stands in for envtest.Environment.
//
// The server speaks TLS only, and answers those who bring a token that it gave out. The first is an
// administrator's. Added users, service accounts and impersonated users are held to the cluster's
// roles. It keeps everything in memory, runs no containers, and calls loopback addresses only.
package server
