package world

import (
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An author is the tag that a write carries through the API server.
type author struct {
	trace.Writer
	entry *trace.Entry
}

// Writer returns the one to make a write by, so that its changes become the entry's.
func Writer(manager string, who trace.Writer, entry *trace.Entry) apiserver.Writer {
	return apiserver.Writer{Manager: manager, Tag: &author{Writer: who, entry: entry}}
}

// onChange is called by the API server, on whichever goroutine wrote.
func (w *World) onChange(c apiserver.Change) {
	if isLease(c.Resource.GVR.Group, c.Resource.GVR.Resource) {
		w.leases.changes.Add(1)
	}
	switch {
	case w.Cluster == nil: // It is still being built.
	case isBackground(c.Resource.GVR.Group, c.Resource.GVR.Resource):
		w.Post(func() { w.Cluster.Observe(c) })
	default:
		w.Post(func() { w.observe(c) })
		if !w.restoring {
			w.hooks.Stored(RefOf(c.Resource, c.New.GetNamespace(), c.New.GetName()))
		}
	}
}

func (w *World) observe(stored apiserver.Change) {
	if w.Over() {
		return
	}
	w.Cluster.Observe(stored)
	by := w.authorOf(stored.By)
	c := &trace.Change{
		Object: RefOf(stored.Resource, stored.New.GetNamespace(), stored.New.GetName()),
		Old:    stored.Old, New: stored.New, Version: stored.Version, At: stored.Time.Sub(w.Began),
		By: &by.Writer, Verb: stored.Verb, Subresource: stored.Subresource,
	}
	if stored.Type == watch.Deleted {
		if c.New = nil; c.Old == nil {
			c.Old = stored.New
		}
	}
	w.Ledger.Add(c, stored.Resource.Custom)
	if by.entry != nil {
		by.entry.Changes = append(by.entry.Changes, c)
	}
	w.Rest.Changed(c)
	w.Notice(c)
}

func (w *World) authorOf(writer apiserver.Writer) *author {
	switch tag := writer.Tag.(type) {
	case *author:
		return tag
	case *builtin.Actor:
		for _, a := range w.builtins.actors {
			if a.Actor == tag && a.author != nil {
				return a.author
			}
		}
	}
	return &author{Writer: trace.Writer{Name: "the API server"}, entry: w.Current}
}
