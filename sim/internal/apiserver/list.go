package apiserver

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
)

// A position is where a page begins. Encoded, it is the continue token.
type position struct {
	Version uint64    `json:"rv"` // 0: the latest
	After   store.Key `json:"after"`
}

func (p position) token() string {
	return base64.RawURLEncoding.EncodeToString(codec.MarshalJSON(p))
}

func (c *call) serveList() (*Response, error) {
	meta, items, err := c.list()
	if err != nil {
		return nil, err
	}
	return c.respondList(meta, items)
}

func (c *call) list() (metav1.ListMeta, []*codec.Document, error) {
	s, err := c.parseSelection()
	if err != nil {
		return metav1.ListMeta{}, nil, err
	}
	from, err := s.start()
	if err != nil {
		return metav1.ListMeta{}, nil, err
	}
	entries, version, ok := s.snapshot(from)
	if !ok {
		return metav1.ListMeta{}, nil, expired(from)
	}
	if node, indexed := s.FieldSelector.RequiresExactMatch("spec.nodeName"); indexed && from.Version == 0 {
		// The real server has an index for these, so other nodes' Pods call for no further page.
		entries = slices.DeleteFunc(entries, func(e *entry) bool {
			pod, ok := e.Object.(*corev1.Pod)
			return ok && pod.Spec.NodeName != node
		})
	}
	return s.page(entries, version)
}

func (s *selection) start() (position, error) {
	if s.Continue != "" {
		return s.resume()
	}
	if _, named := s.FieldSelector.RequiresExactMatch(nameField); named && (s.namespace != "" || !s.kind.Namespaced) {
		s.Limit = 0 // there is at most one
	}
	version, err := s.server.parseVersion(s.ResourceVersion)
	switch {
	case s.ResourceVersion == "0":
		// The real server answers from its watch cache, which does not page.
		s.Limit = 0
		return position{Version: s.request.AsOf}, nil
	case s.ResourceVersionMatch == metav1.ResourceVersionMatchExact, s.ResourceVersionMatch == "" && s.Limit > 0:
		return position{Version: version}, err
	}
	return position{}, err
}

func (s *selection) resume() (from position, err error) {
	if s.ResourceVersion != "" && s.ResourceVersion != "0" {
		return from, apierrors.NewBadRequest("specifying resource version is not allowed when using continue")
	}
	data, err := base64.RawURLEncoding.DecodeString(s.Continue)
	if err == nil {
		err = json.Unmarshal(data, &from)
	}
	if err != nil {
		return from, apierrors.NewBadRequest(fmt.Sprintf("invalid continue token: continue key is not valid: %v", err))
	}
	return from, nil
}

// snapshot returns the entries of the selection's namespace from a position on, unless that is forgotten.
func (s *selection) snapshot(from position) (entries []*entry, version uint64, ok bool) {
	server := s.server
	server.mu.Lock()
	defer server.mu.Unlock()
	table := server.table(s.family.name)
	if version = from.Version; version == 0 {
		version = server.Version()
	}
	if version < table.Oldest() {
		return nil, 0, false
	}
	return slices.Collect(table.At(version, store.Range{Namespace: s.namespace, After: from.After})), version, true
}

func (s *selection) page(entries []*entry, version uint64) (metav1.ListMeta, []*codec.Document, error) {
	meta := metav1.ListMeta{ResourceVersion: formatVersion(version)}
	var items []*codec.Document
	for i, e := range entries {
		if s.Limit > 0 && int64(len(items)) == s.Limit {
			meta.Continue = position{version, entries[i-1].key}.token()
			if !s.filters() {
				meta.RemainingItemCount = ptr.To(int64(len(entries) - i))
			}
			break
		}
		if !s.has(e) {
			continue
		}
		d, err := s.read(e)
		if err != nil {
			return meta, nil, err
		}
		items = append(items, d)
	}
	return meta, items, nil
}

func expired(from position) error {
	if from.After == (store.Key{}) {
		return apierrors.NewResourceExpired("The resourceVersion for the provided list is too old.")
	}
	err := apierrors.NewResourceExpired("The provided continue parameter is too old to display a consistent list result. You can start a new list without the continue parameter, or use the continue token in this response to retrieve the remainder of the results.")
	err.ErrStatus.Continue = position{After: from.After}.token()
	return err
}
