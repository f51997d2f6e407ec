package kinds

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// The cluster is IPv4 only. It hands out addresses from 10.96.0.0/16, leaving the first 256 to
// Services that name their own. It accepts a named address from any range, since ranges differ
// from cluster to cluster.
const (
	firstAddress, addressCount   = 256, 1<<16 - 257
	firstNodePort, nodePortCount = 30000, 2768
	namedNodePorts               = 86 // the lowest ports are handed out last, for the same reason
)

// A holding is a cluster IP or a node port.
type holding struct {
	address string
	port    int32
}

func holdings(obj Object) []holding {
	s, _ := obj.(*corev1.Service)
	if s == nil {
		return nil
	}
	var all []holding
	if usesClusterIP(s) && !isHeadless(s) {
		all = append(all, holding{address: s.Spec.ClusterIP})
	}
	for i := 0; usesNodePorts(s) && i < len(s.Spec.Ports); i++ {
		all = append(all, holding{port: s.Spec.Ports[i].NodePort})
	}
	if usesHealthCheck(s) {
		all = append(all, holding{port: s.Spec.HealthCheckNodePort})
	}
	return all
}

// Allocate gives a Service the cluster IPs and node ports that it lacks, and claims those that it
// names, on a create (old is nil) or on an update of the object itself. An error means that
// nothing was claimed. If the object is then not stored, the caller calls Release(obj, old).
// A dry run claims nothing, and gets the real server's placeholders.
func (s *State) Allocate(obj, old Object, dryRun bool) error {
	svc, ok := obj.(*corev1.Service)
	if !ok {
		return nil
	}
	was, _ := old.(*corev1.Service)
	if was != nil {
		keepAllocated(svc, was)
	}
	alignClusterIPs(svc, was)

	s.mu.Lock()
	defer s.mu.Unlock()
	a := allocation{held: s.held, own: holdings(old), service: svc, start: s.hash(svc), dryRun: dryRun}
	if was != nil {
		// A Service that gives up its address and later needs one again gets another.
		a.start += s.hash(svc, was.ResourceVersion)
	}
	if err := a.run(was); err != nil {
		return apierrors.NewInvalid(service.GVK.GroupKind(), svc.Name, field.ErrorList{err})
	}
	if was != nil {
		if err := doubledNodePort(svc); err != nil {
			return err
		}
	}
	for i := 0; !dryRun && i < len(a.own); i++ {
		s.held[a.own[i]] = true
	}
	return nil
}

// Release frees what gone holds and kept does not. After an update these are the old and the new
// object, and after a removal kept is nil.
func (s *State) Release(gone, kept Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stay := holdings(kept)
	for _, h := range holdings(gone) {
		if !slices.Contains(stay, h) {
			delete(s.held, h)
		}
	}
}

// keepAllocated lets an update leave out what the server chose.
func keepAllocated(s, old *corev1.Service) {
	if usesClusterIP(s) && usesClusterIP(old) {
		fill(&s.Spec.ClusterIP, old.Spec.ClusterIP)
		if len(s.Spec.ClusterIPs) == 0 {
			s.Spec.ClusterIPs = old.Spec.ClusterIPs
		}
	}
	if wantsNodePorts(s) && wantsNodePorts(old) {
		keepNodePorts(&s.Spec, &old.Spec)
	}
	if usesHealthCheck(s) && usesHealthCheck(old) {
		fill(&s.Spec.HealthCheckNodePort, old.Spec.HealthCheckNodePort)
	}
}

// keepNodePorts matches ports by name, and skips a node port that the update has given to another.
func keepNodePorts(spec, old *corev1.ServiceSpec) {
	sent := corev1.ServiceSpec{Ports: slices.Clone(spec.Ports)}
	for _, was := range old.Ports {
		for i := range spec.Ports {
			if spec.Ports[i].Name == was.Name && !hasNodePort(&sent, was.NodePort) {
				fill(&spec.Ports[i].NodePort, was.NodePort)
			}
		}
	}
}

// doubledNodePort refuses an update as the real server does: before validation, and so with a 500.
func doubledNodePort(s *corev1.Service) error {
	for i, port := range s.Spec.Ports {
		twin := func(p corev1.ServicePort) bool { return p.NodePort == port.NodePort && p.Protocol == port.Protocol }
		if usesNodePorts(s) && port.NodePort != 0 && slices.ContainsFunc(s.Spec.Ports[:i], twin) {
			return fmt.Errorf("duplicate nodePort: {%s %d}", port.Protocol, port.NodePort)
		}
	}
	return nil
}

func wantsNodePorts(s *corev1.Service) bool {
	return s.Spec.Type == corev1.ServiceTypeNodePort || isLoadBalancer(s) && ptr.Deref(s.Spec.AllocateLoadBalancerNodePorts, true)
}

// alignClusterIPs makes clusterIPs follow clusterIP, for clients that know only the latter.
func alignClusterIPs(s, old *corev1.Service) {
	spec := &s.Spec
	if old != nil && spec.ClusterIP != old.Spec.ClusterIP && slices.Equal(spec.ClusterIPs, old.Spec.ClusterIPs) {
		spec.ClusterIPs = nil
	}
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
}

// An allocation is the work on one Service. It claims nothing until all of it has succeeded.
type allocation struct {
	held    map[holding]bool // by any Service
	own     []holding        // by this one, before or now
	service *corev1.Service
	start   uint64
	dryRun  bool
}

func (a *allocation) run(old *corev1.Service) *field.Error {
	if !usesClusterIP(a.service) {
		return nil
	}
	if err := checkClusterIP(a.service); err != nil {
		return err
	}
	if err := chooseFamilies(a.service, old); err != nil {
		return err
	}
	if err := a.clusterIP(old); err != nil {
		return err
	}
	return a.nodePorts(old == nil)
}

func checkClusterIP(s *corev1.Service) *field.Error {
	spec := &s.Spec
	if len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] != spec.ClusterIP {
		return field.Invalid(clusterIPsPath, spec.ClusterIPs, "first value must match `clusterIP`")
	}
	if address, _ := netip.ParseAddr(spec.ClusterIP); !address.Is4() && spec.ClusterIP != "" && !isHeadless(s) {
		return field.Invalid(clusterIPsPath.Index(0), spec.ClusterIP, "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)")
	}
	return nil
}

func chooseFamilies(s, old *corev1.Service) *field.Error {
	spec := &s.Spec
	// With no address and no selector, a Service is only DNS records, which may be of any family.
	anyFamily := isHeadless(s) && len(spec.Selector) == 0
	if old != nil && old.Spec.IPFamilyPolicy != nil {
		fillPointer(&spec.IPFamilyPolicy, *old.Spec.IPFamilyPolicy)
	}
	if anyFamily {
		fillPointer(&spec.IPFamilyPolicy, corev1.IPFamilyPolicyRequireDualStack)
	}
	fillPointer(&spec.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack)
	if old != nil && len(old.Spec.IPFamilies) > 1 {
		single := *spec.IPFamilyPolicy == corev1.IPFamilyPolicySingleStack
		if len(spec.IPFamilies) == 1 && !single {
			return field.Invalid(familyPolicy, *spec.IPFamilyPolicy, "must be 'SingleStack' to release the secondary IP family")
		}
		if single && slices.Equal(spec.IPFamilies, old.Spec.IPFamilies) {
			spec.IPFamilies = spec.IPFamilies[:1]
		}
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
	}
	if anyFamily {
		if *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack && slices.Equal(spec.IPFamilies, []corev1.IPFamily{corev1.IPv4Protocol}) {
			spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}
		}
		return nil
	}
	switch i := slices.IndexFunc(spec.IPFamilies, func(f corev1.IPFamily) bool { return f != corev1.IPv4Protocol }); {
	case 0 <= i && i < len(spec.ClusterIPs) && !isHeadless(s):
		return field.Invalid(clusterIPsPath.Index(i), spec.ClusterIPs[i], fmt.Sprintf("expected an IPv6 value as indicated by `ipFamilies[%d]`", i))
	case *spec.IPFamilyPolicy == corev1.IPFamilyPolicyRequireDualStack:
		return field.Invalid(familyPolicy, *spec.IPFamilyPolicy, "this cluster is not configured for dual-stack services")
	case i < 0:
		return nil
	default:
		return field.Invalid(familiesPath.Index(i), spec.IPFamilies[i], "not configured on this cluster")
	}
}

func (a *allocation) clusterIP(old *corev1.Service) *field.Error {
	spec := &a.service.Spec
	switch {
	case isHeadless(a.service):
		return nil
	case spec.ClusterIP == "":
		return a.pickAddress()
	case old != nil && usesClusterIP(old) && old.Spec.ClusterIP != spec.ClusterIP:
		return field.Invalid(clusterIPsPath.Index(0), spec.ClusterIPs, "may not change once set")
	case !a.dryRun && !a.claim(holding{address: spec.ClusterIP}):
		return field.Invalid(clusterIPsPath, spec.ClusterIPs, "failed to allocate IP "+spec.ClusterIP+": provided IP is already allocated")
	}
	return nil
}

func (a *allocation) pickAddress() *field.Error {
	h, ok := a.pick(addressCount, func(i int) holding {
		n := firstAddress + i
		if a.dryRun {
			n = 0
		}
		return holding{address: fmt.Sprintf("10.96.%d.%d", n/256, n%256)}
	})
	if !ok {
		return field.Forbidden(clusterIPsPath, "failed to allocate a serviceIP: range is full")
	}
	a.service.Spec.ClusterIP, a.service.Spec.ClusterIPs = h.address, []string{h.address}
	return nil
}

func (a *allocation) nodePorts(created bool) *field.Error {
	spec := &a.service.Spec
	for i := 0; usesNodePorts(a.service) && i < len(spec.Ports); i++ {
		port := &spec.Ports[i]
		if port.NodePort == 0 && !wantsNodePorts(a.service) {
			continue
		}
		// One port number under two protocols gets one node port, but only in a new Service.
		if twin := slices.IndexFunc(spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port.Port && p.NodePort != 0 }); created && twin >= 0 {
			fill(&port.NodePort, spec.Ports[twin].NodePort)
		}
		if err := a.nodePort(portsPath.Index(i).Child("nodePort"), &port.NodePort); err != nil {
			return err
		}
	}
	if usesHealthCheck(a.service) {
		return a.nodePort(healthCheckPath, &spec.HealthCheckNodePort)
	}
	return nil
}

func (a *allocation) nodePort(path *field.Path, port *int32) *field.Error {
	switch {
	case *port == 0:
		return a.pickNodePort(path, port)
	case !a.dryRun && (*port < firstNodePort || *port >= firstNodePort+nodePortCount):
		return field.Invalid(path, *port, "provided port is not in the valid range. The range of valid ports is 30000-32767")
	case !a.claim(holding{port: *port}):
		return field.Invalid(path, *port, "provided port is already allocated")
	}
	return nil
}

func (a *allocation) pickNodePort(path *field.Path, port *int32) *field.Error {
	h, ok := a.pick(nodePortCount-namedNodePorts, func(i int) holding { return holding{port: int32(firstNodePort + namedNodePorts + i)} })
	if !ok {
		h, ok = a.pick(namedNodePorts, func(i int) holding { return holding{port: int32(firstNodePort + i)} })
	}
	if !ok {
		return field.Forbidden(path, "failed to allocate a nodePort: range is full")
	}
	*port = h.port
	return nil
}

// claim takes h unless another Service holds it.
func (a *allocation) claim(h holding) bool {
	if a.held[h] && !slices.Contains(a.own, h) {
		return false
	}
	a.own = append(a.own, h)
	return true
}

// pick takes the first free one of size candidates, going round from the Service's starting point.
func (a *allocation) pick(size uint64, candidate func(i int) holding) (holding, bool) {
	for step := range size {
		if h := candidate(int((a.start + step) % size)); !a.held[h] && !slices.Contains(a.own, h) {
			return h, a.claim(h)
		}
	}
	return holding{}, false
}
