package apiserver

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver/crd"
)

// self is the writer of what the real server's own controllers write.
var self = Writer{Manager: "kube-apiserver", User: "system:apiserver", Tag: selfTag{}}

type selfTag struct{}

// followUp does at once what the real server's own controllers do soon after a change. Each of its
// writes leads back here for the next step. One that fails was overtaken by a write that does too.
func (s *Server) followUp(f *family, changed *entry, removed bool) {
	switch {
	case f.name == crds && removed:
		for _, waiting := range typed[*crd.CRD](s.objects(crds, "")) {
			s.establish(waiting)
		}
	case f.name == crds && changed.Object.GetDeletionTimestamp() != nil:
		s.deleteInstances(changed.Object.(*crd.CRD))
	case f.name == crds:
		s.establish(changed.Object.(*crd.CRD))
	case f.name == apiServices, f.name == services, f.name == endpointSlices:
		s.checkDelegatesOf(changed.Object)
	case f.definition != nil && removed:
		if c := s.terminating(f); c != nil && s.isEmpty(f) {
			s.release(c)
		}
	}
}

func (s *Server) establish(c *crd.CRD) {
	if next := crd.NextStatus(c, typed[*crd.CRD](s.objects(crds, ""))); next != nil {
		_, _ = s.Update(self, s.catalog.Load().families[crds].resource, "status", next)
	}
}

func (s *Server) deleteInstances(c *crd.CRD) {
	f := s.catalog.Load().families[crd.GroupResource(c)]
	if f == nil || f.definition == nil || s.isEmpty(f) {
		s.release(c)
		return
	}
	for _, obj := range s.objects(f.name, "") {
		_ = s.Delete(self, f.resource, obj.GetNamespace(), obj.GetName(), metav1.DeleteOptions{})
	}
}

func (s *Server) release(c *crd.CRD) {
	if i := slices.Index(c.Finalizers, crd.Finalizer); i >= 0 {
		released := *c
		released.Finalizers = slices.Delete(slices.Clone(c.Finalizers), i, i+1)
		_, _ = s.Update(self, s.catalog.Load().families[crds].resource, "", &released)
	}
}

// terminating returns a custom family's CRD if it is being deleted.
func (s *Server) terminating(f *family) *crd.CRD {
	if c, ok := s.object(crds, "", f.definition.Name); ok && c.GetDeletionTimestamp() != nil {
		return c.(*crd.CRD)
	}
	return nil
}

func (s *Server) isEmpty(f *family) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.table(f.name).Len() == 0
}
