package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// resources are those that several controllers name.
type resources struct {
	budget, claim, daemonSet, deployment, endpoints, endpointSlice, job, namespace, node, pod *apiserver.Resource
	attachment, configMap, driver, secret                                                     *apiserver.Resource
	replicaSet, revision, service, serviceAccount, statefulSet, storageClass, volume          *apiserver.Resource
}

func findResources(server *apiserver.Server) resources {
	find := func(group, kind string) *apiserver.Resource { return findResource(server, group, kind) }
	return resources{
		attachment:     find("storage.k8s.io", "VolumeAttachment"),
		budget:         find("policy", "PodDisruptionBudget"),
		claim:          find("", "PersistentVolumeClaim"),
		configMap:      find("", "ConfigMap"),
		daemonSet:      find("apps", "DaemonSet"),
		deployment:     find("apps", "Deployment"),
		driver:         find("storage.k8s.io", "CSIDriver"),
		endpoints:      find("", "Endpoints"),
		endpointSlice:  find("discovery.k8s.io", "EndpointSlice"),
		job:            find("batch", "Job"),
		namespace:      find("", "Namespace"),
		node:           find("", "Node"),
		pod:            find("", "Pod"),
		replicaSet:     find("apps", "ReplicaSet"),
		revision:       find("apps", "ControllerRevision"),
		secret:         find("", "Secret"),
		service:        find("", "Service"),
		serviceAccount: find("", "ServiceAccount"),
		statefulSet:    find("apps", "StatefulSet"),
		storageClass:   find("storage.k8s.io", "StorageClass"),
		volume:         find("", "PersistentVolume"),
	}
}

func findResource(server *apiserver.Server, group, kind string) *apiserver.Resource {
	resource, ok := server.ResourceFor(schema.GroupKind{Group: group, Kind: kind})
	if !ok {
		panic(fmt.Sprintf("builtin: the server does not serve %s in group %q", kind, group))
	}
	return resource
}

// resolve finds the resource that a reference names, as the real controllers' REST mapper does: the
// very version must be served, and the kind may also be written in lower case.
func (a *Actor) resolve(apiVersion, kind string) (*apiserver.Resource, bool) {
	server, named := a.set.server, schema.FromAPIVersionAndKind(apiVersion, kind)
	resource, ok := server.ResourceFor(named.GroupKind())
	if !ok {
		all := server.Resources()
		i := slices.IndexFunc(all, func(r *apiserver.Resource) bool {
			return r.GVK.Group == named.Group && strings.ToLower(r.GVK.Kind) == kind
		})
		if i < 0 {
			return nil, false
		}
		resource = all[i]
	}
	_, ok = server.KindFor(named.GroupVersion().WithResource(resource.GVR.Resource))
	return resource, ok
}

// A key names an object, which need not exist.
type key struct {
	resource        *apiserver.Resource
	namespace, name string
}

func keyOf(resource *apiserver.Resource, obj kinds.Object) key {
	return key{resource, obj.GetNamespace(), obj.GetName()}
}

func changedKey(change *apiserver.Change) key { return keyOf(change.Resource, change.New) }

func (k key) String() string {
	if k.namespace == "" {
		return k.resource.GVK.Kind + " " + k.name
	}
	return k.resource.GVK.Kind + " " + k.namespace + "/" + k.name
}

func (k key) compare(other key) int {
	if k.resource != other.resource {
		a, b := k.resource.GVK, other.resource.GVK
		if order := cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind)); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(k.namespace, other.namespace), cmp.Compare(k.name, other.name))
}
