// Package launch runs an operator's real main on the simulator, for reconsim hunt and reconsim run --main.
//
// It finds what the project has, builds one program from main and the simulator, and starts that
// once as a trial. The trial shows which CRDs are missing and which samples the cluster takes.
// Then the program runs the campaign, as reconsim run would, with none of the user's environment.
package launch
