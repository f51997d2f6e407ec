// Package reconcilers is the parent of the sample controllers, none of which
// imports anything of the simulator: webapp and replicas are the examples, bugs
// holds reported bugs beside their fixes, and habits holds correct controllers
// that look suspect.
//
// The tests here are the simulator's benchmark. They give each controller its
// user's steps, and demand that every bug is found and nothing else fails.
package reconcilers
