package deployed

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SetupVariable names the file that holds the program's [Setup], as JSON.
const SetupVariable = "RECONSIM_SETUP"

// PodIP is the address of main's Pod, which no simulated Pod is given.
const PodIP = "10.243.0.2"

// HuntScenario is how a replay file names a hunt in a real main, which has no scenario file.
const HuntScenario = "hunt"

// MissingKind is how an error says that an operator needs a kind which its cluster or its scheme lacks.
const MissingKind = "uses a kind that is missing"

// A Setup is all that the built program is told.
type Setup struct {
	Name string
	// Pod has one container, which runs main. Its Command is the whole command line.
	Pod *corev1.Pod
	// Installed is in the cluster before the operator starts.
	Installed []*unstructured.Unstructured
	// CRDs, Webhooks and RBAC are files, as in sim.Config.
	CRDs, Webhooks, RBAC []string
	// WebhookPorts are the ports of the Pod that webhooks are sent to.
	WebhookPorts []int
	// Visible and Copied are the real files that the operator can read, as in sandbox.Files.
	Visible []string
	Copied  map[string]string
	Fakes   []Fake
	// OwnKubeconfigFlag is set if main does not import the package of controller-runtime that defines that flag, and so may define it.
	OwnKubeconfigFlag bool
	// Settings is the path of reconsim.yaml, if there is one.
	Settings string

	Invocation
	// Hunt is the scenario file that stands for a hunt. It is gone afterwards.
	Hunt string
	// Secrets are the samples from which the replay of a hunt takes its values.
	Secrets []*unstructured.Unstructured
	// Legacy is nil unless the cluster of an earlier release is to be upgraded.
	Legacy *Legacy
	// Lacking is the file that gets the error of a campaign which a missing kind has ended.
	Lacking string
	// Trial, if set, is made in place of a campaign.
	Trial *Trial
}

// An Invocation is what the program must know of the command line, beside the flags of run.
type Invocation struct {
	// Repeat and Replay begin the commands that repeat this one and that run a file, and Tail ends them.
	Repeat, Replay, Tail []string
	// Strict makes questions fail.
	Strict bool
	// For, if set, is a hunt's budget in time.
	For time.Duration
}

// A Trial starts the operator once, to learn what it needs.
type Trial struct {
	// Samples are tried in order.
	Samples []*unstructured.Unstructured
	// Leaves has them brought to rest, for the legacy of that.
	Leaves bool
	// Rehearse, if set, holds sets of samples. Each gets a run of its own, until the operator works for one.
	Rehearse [][]*unstructured.Unstructured
	// Result is the file that gets the [TrialResult], as JSON.
	Result string
}

// A TrialResult is what a [Trial] showed.
type TrialResult struct {
	// Error says why the operator could not run.
	Error string
	// Listed has the resources that it listed or watched, each with its namespace, or "" for all.
	Listed []Listing
	// CRDs are those in the cluster once it had started.
	CRDs []unstructured.Unstructured
	// Refused says, by the [Fingerprint] of a sample, why the cluster refused it.
	Refused map[string]string
	// Cut is set if a failed check ended the trial, so that Listed and Refused may lack something.
	Cut bool
	// Fails is set if a check failed, even if the trial could go on without that check.
	Fails bool
	// Homeless has the missing namespaces in which the operator tried to create something, before it had any sample.
	Homeless   []string
	Rehearsals []Rehearsal
	Legacy     *Legacy
}

// Fingerprint tells samples apart, even those with one name.
func Fingerprint(sample *unstructured.Unstructured) string {
	return fmt.Sprintf("%x", sha256.Sum256(must(sample.MarshalJSON())))
}

// A Listing is a list or a watch of the operator's.
type Listing struct {
	Resource  schema.GroupResource
	Namespace string
	// Unknown is set if the cluster has no such resource.
	Unknown bool
}

// A Fake answers for a host, a Service or some Pods.
type Fake struct {
	// Host and Service may hold the wildcard *. A Service is NAME or NAMESPACE/NAME.
	Host, Service string
	Pods          map[string]string
	// Port is 0 for any.
	Port int

	// Answers is empty if the fake is among the Handlers of the [Program].
	Answers []Answer
}

// An Answer is a canned response. Its Method and Path are empty for any, and Path may hold *.
type Answer struct {
	Method, Path string
	Status       int
	Headers      map[string]string
	Body         string
}

// A Program is a main function with its setup, inside the built program.
type Program struct {
	Setup
	Main func()
	// Handlers has the functions of the fakes that name one, by the fake's index.
	Handlers map[int]func() http.Handler
	// Listed, if set, is told of each list and watch.
	Listed func(Listing)
	// Homeless, if set, is told the namespace of each create that is answered with 404.
	Homeless func(namespace string)
	// Called, if set, is told the index of each fake that is called.
	Called func(fake int)
}

// Operator returns the program as a sim.Operator, and the function that readies it for each run.
// Package sim sets it, since no user needs a public way to such an operator.
var Operator func(*Program) (operator any, beforeRun func())
