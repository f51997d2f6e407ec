package apiserver

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver/policy"
	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

// Config describes a new server. The zero value is usable.
type Config struct {
	// Definitions are the CRDs and webhook configurations that the cluster starts with. Nil: none.
	Definitions *Definitions
	// Seed decides UIDs, generated names, allocated addresses and the first resource version.
	Seed uint64
	// HistoryLimit is how many events of each resource a watch can at least lag by, with a
	// large object counting once for every 8 KiB. 0: all.
	HistoryLimit int
	// NoServiceAccounts admits Pods whatever their service account, as envtest does.
	NoServiceAccounts bool
	// Policy holds the operators' roles. Nil: they may do anything.
	Policy *rbac.Policy
	// Bootstrap has the cluster start with the objects of a real one, such as the kubernetes Service.
	// Without it there are only the namespaces, and the default roles count as present.
	Bootstrap bool
	// TokenKey signs the tokens of service accounts.
	TokenKey []byte
	// OnChange is called after every stored change, in order, one call at a time, with no lock held.
	OnChange func(Change)
	// Webhook returns the handler that serves the path of a webhook or of an APIService, or nil while there is none.
	// It is called, and the handler is run, with no lock held.
	Webhook func(path string) http.Handler
	// Remote, if not nil, takes Webhook's place, for webhooks that are reached by their address.
	Remote webhook.Caller
}

// A Writer is whoever makes a change.
type Writer struct {
	// Manager is the name that managedFields records.
	Manager string
	// Operator, if set, names the operator under test that writes. It is held to Config.Policy.
	Operator string
	// User names one of the cluster's own programs, which admission sees and no role restricts.
	// With neither this nor Operator, the writer is the administrator.
	User string
	// Tag is the caller's own, and comes back in Change.By.
	Tag any
}

// A Change is one stored write.
type Change struct {
	Type     watch.EventType
	Resource *Resource
	// Old is nil for Added. For Deleted, New is the last state, at the version of the deletion.
	Old, New          kinds.Object
	Version           uint64
	Time              time.Time
	By                Writer
	Verb, Subresource string
}

// A Server is one cluster's API. It is safe for concurrent use.
type Server struct {
	config  Config
	state   *kinds.State
	caller  webhook.Caller
	catalog atomic.Pointer[catalog]
	hooks   atomic.Pointer[webhook.Chain]
	version atomic.Uint64 // written under mu

	authorizer rbac.Authorizer
	mutators   atomic.Pointer[[]*Mutator] // written under mu
	bound      atomic.Pointer[policy.Set] // written under mu
	delegated  atomic.Pointer[[]delegate] // written under mu
	// answered holds the UIDs of the APIServices whose handler has ever answered.
	answered sync.Map
	// hadHandler says of each APIService, by UID, whether it had one at its last check.
	hadHandler    sync.Map
	quotasCounted atomic.Bool

	mu           sync.Mutex
	firstVersion uint64
	tables       map[schema.GroupResource]*store.Table[entry]
	identities   identities
	unreported   []Change
	reporting    bool
}

// New returns a server that holds the definitions and the four namespaces of a new cluster.
// OnChange is not called for these.
func New(config Config) *Server {
	if config.Definitions == nil {
		config.Definitions = noDefinitions()
	}
	s := &Server{config: config, caller: config.Remote, tables: map[schema.GroupResource]*store.Table[entry]{}, identities: identities{seed: config.Seed}}
	if s.caller == nil {
		s.caller = webhook.InProcess(config.Webhook)
	}
	s.state = kinds.NewState(config.Seed, admissionView{s})
	s.state.NoServiceAccounts = config.NoServiceAccounts
	s.authorizer = rbac.Authorizer{Store: admissionView{s}, Policy: config.Policy, StoresDefaults: config.Bootstrap}
	s.firstVersion = s.identities.firstVersion()
	s.version.Store(s.firstVersion)
	s.catalog.Store(config.Definitions.catalog)
	s.hooks.Store(config.Definitions.hooks)
	s.preload(initialNamespaces)
	s.preload(config.Definitions.objects)
	if config.Bootstrap {
		s.bootstrap()
	}
	return s
}

// Version returns the resource version of the latest change.
func (s *Server) Version() uint64 { return s.version.Load() }

// table must be called with the lock held.
func (s *Server) table(resource schema.GroupResource) *store.Table[entry] {
	t := s.tables[resource]
	if t == nil {
		t = store.NewTable[entry](s.firstVersion, s.config.HistoryLimit)
		s.tables[resource] = t
	}
	return t
}

func (s *Server) entry(resource schema.GroupResource, key store.Key) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tables[resource]; t != nil {
		return t.Get(key)
	}
	return nil
}

func (s *Server) object(resource schema.GroupResource, namespace, name string) (kinds.Object, bool) {
	if e := s.entry(resource, store.Key{Namespace: namespace, Name: name}); e != nil {
		return e.Object, true
	}
	return nil, false
}

func (s *Server) objects(resource schema.GroupResource, namespace string) []kinds.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.objectsLocked(resource, namespace)
}

func (s *Server) objectsLocked(resource schema.GroupResource, namespace string) []kinds.Object {
	t := s.tables[resource]
	if t == nil {
		return nil
	}
	var all []kinds.Object
	for e := range t.At(s.Version(), store.Range{Namespace: namespace}) {
		all = append(all, e.Object)
	}
	return all
}

// typed asserts the Go type of a built-in kind's objects.
func typed[T kinds.Object](objects []kinds.Object) []T {
	all := make([]T, len(objects))
	for i, obj := range objects {
		all[i] = obj.(T)
	}
	return all
}
