package builtin

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// attachDelay is how long the cloud takes to attach a volume, and to detach one.
const attachDelay = 3 * time.Second

// attachments attaches each CSI volume to the nodes whose Pods use it, and stands in for the
// drivers' attachers. Its keys are the volumes.
type attachments struct{ *Actor }

func newAttachments(a *Actor) controller { return attachments{a} }

func (c attachments) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *storagev1.VolumeAttachment:
		if name := obj.Spec.Source.PersistentVolumeName; name != nil {
			c.enqueue(key{resource: c.kinds.volume, name: *name})
		}
	case *corev1.PersistentVolumeClaim:
		for _, pod := range list[*corev1.Pod](c.cache, usingClaim(obj.Namespace, obj.Name)) {
			c.enqueueVolumesOf(pod)
		}
	case *corev1.Pod:
		if old, _ := change.Old.(*corev1.Pod); change.Type != watch.Modified || isPlaced(old) != isPlaced(obj) {
			c.enqueueVolumesOf(obj)
		}
	}
}

func (c attachments) enqueueVolumesOf(pod *corev1.Pod) {
	for _, volume := range c.volumesOf(pod) {
		if pod.Spec.NodeName != "" && c.needsAttaching(volume) {
			c.enqueue(keyOf(c.kinds.volume, volume))
		}
	}
}

// volumesOf returns the volumes that a Pod's claims are bound to.
func (a *Actor) volumesOf(pod *corev1.Pod) (volumes []*corev1.PersistentVolume) {
	for _, name := range claimNames(pod) {
		if claim, ok := get[*corev1.PersistentVolumeClaim](a.cache, key{a.kinds.claim, pod.Namespace, name}); ok {
			if volume, ok := get[*corev1.PersistentVolume](a.cache, key{resource: a.kinds.volume, name: claim.Spec.VolumeName}); ok {
				volumes = append(volumes, volume)
			}
		}
	}
	return volumes
}

// nodesUsing returns the nodes on which a Pod needs a volume, sorted.
func (a *Actor) nodesUsing(volume *corev1.PersistentVolume) (nodes []string) {
	if claim := volume.Spec.ClaimRef; claim != nil {
		for _, pod := range filter(list[*corev1.Pod](a.cache, usingClaim(claim.Namespace, claim.Name)), isPlaced) {
			nodes = append(nodes, pod.Spec.NodeName)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func (a *Actor) needsAttaching(volume *corev1.PersistentVolume) bool {
	if volume.Spec.CSI == nil || !a.set.config.enables(volumeAttachment) {
		return false
	}
	driver, ok := get[*storagev1.CSIDriver](a.cache, key{resource: a.kinds.driver, name: volume.Spec.CSI.Driver})
	return !ok || ptr.Deref(driver.Spec.AttachRequired, true)
}

// isExclusive says whether a volume can be attached to only one node at a time.
func isExclusive(volume *corev1.PersistentVolume) bool {
	return !slices.Contains(volume.Spec.AccessModes, corev1.ReadWriteMany) && !slices.Contains(volume.Spec.AccessModes, corev1.ReadOnlyMany)
}

func attachmentName(volume *corev1.PersistentVolume, node string) string {
	return fmt.Sprintf("csi-%x", sha256.Sum256([]byte(volume.Spec.CSI.VolumeHandle+volume.Spec.CSI.Driver+node)))
}

// awaitsAttachment says whether one of a Pod's volumes has yet to reach its node.
func (a *Actor) awaitsAttachment(pod *corev1.Pod) bool {
	return slices.ContainsFunc(filter(a.volumesOf(pod), a.needsAttaching), func(volume *corev1.PersistentVolume) bool {
		attachment, ok := get[*storagev1.VolumeAttachment](a.cache, key{resource: a.kinds.attachment, name: attachmentName(volume, pod.Spec.NodeName)})
		return !ok || !attachment.Status.Attached || isTerminating(attachment)
	})
}

func (c attachments) sync(k key) error {
	var wanted []string
	volume, ok := get[*corev1.PersistentVolume](c.cache, k)
	if ok && c.needsAttaching(volume) {
		wanted = c.nodesUsing(volume)
	}
	existing := list[*storagev1.VolumeAttachment](c.cache, attaching(k.name))
	for _, attachment := range existing {
		i := slices.Index(wanted, attachment.Spec.NodeName)
		if i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
		}
		if err := c.advance(k, attachment, i >= 0); err != nil {
			return err
		}
	}
	if len(wanted) == 0 || len(existing) > 0 && isExclusive(volume) {
		return nil
	}
	_, err := create(c.Actor, c.kinds.attachment, newAttachment(volume, wanted[0])) // which brings the key back for the next
	return err
}

func (c attachments) advance(k key, attachment *storagev1.VolumeAttachment, wanted bool) (err error) {
	switch {
	case isTerminating(attachment):
		if c.elapsed(k, attachment.DeletionTimestamp.Time, attachDelay) {
			_, err = removeFinalizer(c.Actor, c.kinds.attachment, attachment, attacherFinalizer(attachment.Spec.Attacher))
		}
	case !wanted:
		err = c.delete(c.kinds.attachment, attachment, metav1.DeleteOptions{})
	case !attachment.Status.Attached && c.elapsed(k, attachment.CreationTimestamp.Time, attachDelay):
		_, err = replaceStatus(c.Actor, c.kinds.attachment, attachment, func(a *storagev1.VolumeAttachment) { a.Status.Attached = true })
	}
	return err
}

func attacherFinalizer(driver string) string {
	return "external-attacher/" + strings.ReplaceAll(driver, ".", "-")
}

func newAttachment(volume *corev1.PersistentVolume, node string) *storagev1.VolumeAttachment {
	return &storagev1.VolumeAttachment{
		ObjectMeta: metav1.ObjectMeta{Name: attachmentName(volume, node), Finalizers: []string{attacherFinalizer(volume.Spec.CSI.Driver)}},
		Spec: storagev1.VolumeAttachmentSpec{
			Attacher: volume.Spec.CSI.Driver, NodeName: node, Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: ptr.To(volume.Name)},
		},
	}
}
