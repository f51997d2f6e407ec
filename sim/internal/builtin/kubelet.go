package builtin

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	startDelay = time.Second
	stopDelay  = time.Second

	firstRestartDelay = 10 * time.Second
	lastRestartDelay  = 40 * time.Second
	// A crash loop stands still after maxRestarts, so that it ends alike in short runs and long
	// ones. It goes on to maxCountedRestarts where a Job or a behavior counts further.
	maxRestarts        = 10
	maxCountedRestarts = 100

	exitCodeKilled     = 137 // SIGKILL
	exitCodeTerminated = 143 // SIGTERM
)

// kubelet runs the Pods of every node. All the containers of a Pod start and stop together.
type kubelet struct {
	*Actor
	sandboxes map[types.UID]*sandbox
	addresses map[string]bool
	exits     map[lineage]int
	// held are the Pods whose containers wait for a ConfigMap, a Secret or a volume.
	held map[key]bool
	// failing are the Jobs whose Pods end with an error.
	failing map[types.UID]bool
}

// A lineage is a Pod and those that replace it, under one behavior.
type lineage struct {
	behavior        *PodBehavior
	namespace, name string
}

type containerState int

const (
	creating containerState = iota
	running
	backingOff
	exited
)

// A sandbox is what the kubelet knows of a Pod.
type sandbox struct {
	admitted time.Time
	stopping time.Time // zero until the Pod is deleted
	address  string
	images   []string
	state    containerState
	since    time.Time
	ready    bool
	restarts int32
	overdue  bool // it outlived its activeDeadlineSeconds
	crashing bool // its containers are about to be killed
	// obstacle says why the containers cannot start, if they cannot.
	obstacle *corev1.ContainerStateWaiting
	// lastExit and earlierExit tell of the latest two exits.
	lastExit, earlierExit *corev1.ContainerStateTerminated
}

func newKubelet(a *Actor) controller {
	return &kubelet{a, map[types.UID]*sandbox{}, map[string]bool{}, map[lineage]int{}, map[key]bool{}, map[types.UID]bool{}}
}

func (c *kubelet) observe(change *apiserver.Change) {
	if node, ok := change.New.(*corev1.Node); ok && (change.Type == watch.Added || c.isSilent(change.Old.(*corev1.Node)) && !c.isSilent(node)) {
		c.enqueueAll(onNode(node.Name))
	}
	c.wakeHeld(change)
	pod, ok := change.New.(*corev1.Pod)
	if !ok || pod.Spec.NodeName == "" {
		return
	}
	box := c.sandboxes[pod.UID]
	switch {
	case change.Type == watch.Deleted && box != nil:
		delete(c.addresses, box.address)
		delete(c.sandboxes, pod.UID)
		delete(c.held, changedKey(change))
	case change.Type != watch.Deleted && box == nil:
		c.sandboxes[pod.UID] = &sandbox{admitted: time.Now(), since: time.Now()}
		c.enqueueAfter(changedKey(change), startDelay)
		return
	}
	c.enqueueChanged(change)
}

// isSilent says whether a node's kubelet neither reports nor stops Pods.
func (c *kubelet) isSilent(node *corev1.Node) bool {
	return (isCutOff(node) || isDown(node)) && c.set.config.enables(NodeLifecycle)
}

// CrashPod kills the containers of a Pod, if they run. Its restart policy decides what follows.
func (s *Set) CrashPod(uid types.UID) {
	tell(s, func(c *kubelet) {
		if box := c.sandboxes[uid]; box != nil && box.state == running {
			box.crashing = true
			c.enqueue(c.cache.byUID[uid].key)
		}
	})
}

// FailJob has the Pods of a Job end with an error, more often than a Job allows by default.
func (s *Set) FailJob(uid types.UID) { tell(s, func(c *kubelet) { c.failing[uid] = true }) }

func (c *kubelet) sync(k key) (err error) {
	pod, ok := get[*corev1.Pod](c.cache, k)
	if !ok {
		return nil
	}
	node, ok := c.nodeOf(pod)
	if !ok || c.isSilent(node) {
		return nil
	}
	box := c.sandboxes[pod.UID]
	if !hasEnded(pod) {
		c.advance(k, pod, box)
	}
	if isTerminating(pod) && !hasEnded(pod) && box.state != exited {
		return nil // it reports again once the containers have stopped
	}
	if status := box.status(pod, nodeAddress(node)); !equality.Semantic.DeepEqual(status, &pod.Status) {
		if pod, err = replaceStatus(c.Actor, k.resource, pod, func(p *corev1.Pod) { p.Status = *status }); err != nil {
			return err
		}
	}
	if hasEnded(pod) && ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0 {
		return c.delete(k.resource, pod, *metav1.NewDeleteOptions(0))
	}
	return nil
}

// advance takes the containers as far as the clock allows, and has k synced when they can go further.
func (c *kubelet) advance(k key, pod *corev1.Pod, box *sandbox) {
	switch deadline := pod.Spec.ActiveDeadlineSeconds; {
	case box.state == exited:
	case isTerminating(pod):
		if box.stopping.IsZero() {
			box.stopping = time.Now()
		}
		if c.elapsed(k, box.stopping, stopDelay) {
			box.kill()
		}
	case deadline != nil && c.elapsed(k, box.admitted, seconds(*deadline)):
		box.overdue = true
		box.kill()
	default:
		c.run(k, pod, box)
	}
}

func (c *kubelet) run(k key, pod *corev1.Pod, box *sandbox) {
	switch {
	case box.state == creating:
		if c.elapsed(k, box.since, startDelay) && c.canStart(k, pod, box) {
			box.address = c.allocateAddress(pod.UID)
			box.start(pod)
		}
	case box.crashing:
		c.exit(k, pod, box, exitCodeKilled)
		return
	case !slices.Equal(box.images, imagesOf(pod)):
		box.kill()
		box.restart(pod)
	case box.state == backingOff && c.mayRestart(pod, box) && c.elapsed(k, box.since, box.restartDelay()) && c.canStart(k, pod, box):
		box.restart(pod)
	}
	if box.state == running {
		c.behave(k, pod, box)
	}
}

func (c *kubelet) behave(k key, pod *corev1.Pod, box *sandbox) {
	behavior := c.behaviorOf(pod)
	if !behavior.exits() {
		box.ready = behavior.Outcome == Ready && c.elapsed(k, box.since, behavior.After)
		return
	}
	box.ready = behavior.Outcome != Crash
	if !c.elapsed(k, box.since, cmp.Or(behavior.After, defaultRunTime)) {
		return
	}
	if behavior.Times > 0 {
		c.exits[lineageOf(behavior, pod)]++
	}
	c.exit(k, pod, box, behavior.exitCode())
}

// exit ends the containers, and then follows the restart policy.
func (c *kubelet) exit(k key, pod *corev1.Pod, box *sandbox, code int32) {
	box.exit(code)
	if policy := pod.Spec.RestartPolicy; policy == corev1.RestartPolicyAlways || policy == corev1.RestartPolicyOnFailure && code != 0 {
		box.state = backingOff
		c.run(k, pod, box)
	}
}

func lineageOf(behavior *PodBehavior, pod *corev1.Pod) lineage {
	return lineage{behavior, pod.Namespace, cmp.Or(pod.GenerateName, pod.Name) + pod.Labels[statefulSetPodLabel]}
}

var jobBehavior, serverBehavior = &PodBehavior{Outcome: Succeed}, &PodBehavior{Outcome: Ready}

// FailuresOfAJob is how many of a failing Job's Pods fail, so that one that never gives up comes to rest.
const FailuresOfAJob = 10

var failingBehavior = &PodBehavior{Outcome: Fail, Times: FailuresOfAJob}

func (c *kubelet) behaviorOf(pod *corev1.Pod) *PodBehavior {
	if job := metav1.GetControllerOfNoCopy(pod); job != nil && c.failing[job.UID] && c.exits[lineageOf(failingBehavior, pod)] < failingBehavior.Times {
		return failingBehavior
	}
	for i := range c.set.config.Pods {
		if b := &c.set.config.Pods[i]; b.Selects(pod) && (b.Times == 0 || c.exits[lineageOf(b, pod)] < b.Times) {
			if b.Decided != nil {
				b.Decided()
			}
			return b
		}
	}
	if _, ofJob := pod.Labels[batchv1.JobNameLabel]; ofJob || c.cache.controllerOf(pod, c.kinds.job) != nil {
		return jobBehavior
	}
	return serverBehavior
}

func (c *kubelet) mayRestart(pod *corev1.Pod, box *sandbox) bool {
	if box.restarts < maxRestarts {
		return true
	}
	behavior := c.behaviorOf(pod)
	counted := behavior.Times > 0 || c.cache.controllerOf(pod, c.kinds.job) != nil
	return !behavior.exits() || counted && box.restarts < maxCountedRestarts
}

// allocateAddress picks from 10.224.0.0/11 by the Pod's UID, so a replacement gets another address.
func (c *kubelet) allocateAddress(uid types.UID) string {
	for n := hash64(c.set.config.Seed, string(uid)); ; n++ {
		address := netip.AddrFrom4([4]byte{10, 224 + byte(n>>16)%32, byte(n >> 8), byte(n)}).String()
		if last := byte(n); last > 1 && last < 255 && !c.addresses[address] {
			c.addresses[address] = true
			return address
		}
	}
}

func imagesOf(pod *corev1.Pod) []string {
	images := make([]string, len(pod.Spec.Containers))
	for i := range images {
		images[i] = pod.Spec.Containers[i].Image
	}
	return images
}

func (b *sandbox) start(pod *corev1.Pod) {
	b.state, b.since, b.images = running, time.Now(), imagesOf(pod)
}

func (b *sandbox) restart(pod *corev1.Pod) {
	b.restarts++
	b.start(pod)
}

func (b *sandbox) restartDelay() time.Duration {
	return min(firstRestartDelay<<min(b.restarts, maxRestarts), lastRestartDelay)
}

func (b *sandbox) exit(code int32) {
	exit := &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Error", StartedAt: stamp(b.since), FinishedAt: now()}
	if code == 0 {
		exit.Reason = "Completed"
	}
	b.state, b.since, b.ready, b.lastExit, b.earlierExit = exited, time.Now(), false, exit, b.lastExit
	b.crashing = false
}

func (b *sandbox) kill() {
	if b.state == backingOff {
		b.state = exited
	} else {
		b.exit(exitCodeTerminated)
	}
}

func stamp(t time.Time) metav1.Time { return metav1.NewTime(t).Rfc3339Copy() }
